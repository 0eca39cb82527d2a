// One distinct label of the task: who gave it, how it is judged, its drawing, and what can be done with it.
import { button, type Child, fill, h } from "../shared/dom";
import { count, figure, percent } from "../shared/format";
import { dot, refill } from "./parts";
import type { Label } from "./records";
import { type Store, whenChanged } from "./store";

const MOST_NAMES = 3;

export interface LabelCard {
  element: HTMLElement;
  /** Follows a new frame in place. */
  update(): void;
}

function authors(store: Store, { rows }: Label): Child {
  const { task, fit, list } = store.frame;
  const { standing } = fit.workers;
  const workers = [...new Set(rows.map((row) => task.workers[row]))];
  const rank = (worker: number) => (worker === list.worker ? 2 : standing[worker]);
  const names = workers.sort((a, b) => rank(b) - rank(a)).map((worker) => store.setup.workers[worker]);
  const named = workers
    .slice(0, MOST_NAMES)
    .map((worker, index) =>
      h(
        "span",
        { class: "aw-x-author", title: names[index] },
        dot(standing[worker]),
        h("span", { class: "aw-x-cut" }, names[index]),
      ),
    );
  const rest = names.slice(MOST_NAMES);
  return [
    named,
    rest.length > 0 && h("span", { class: "aw-muted", title: rest.join(", ") }, `+${rest.length}`),
  ];
}

function contributors(store: Store): Child {
  const { task, fit } = store.frame;
  const total = task.contributions.reduce((sum, [, weight]) => sum + weight, 0) || 1;
  return task.contributions.map(([worker, weight, words]) =>
    h(
      "div",
      { onpointerenter: () => store.hover(null, worker), onpointerleave: () => store.hover(null) },
      worker !== null &&
        h(
          "span",
          { class: "aw-x-author" },
          dot(fit.workers.standing[worker]),
          h("span", { class: "aw-x-cut" }, store.setup.workers[worker]),
        ),
      h("span", { class: "aw-x-figure", title: "Share of the vote" }, percent(weight / total)),
      h("span", {}, words),
    ),
  );
}

export function labelCard(store: Store, index: number, drawing: Child, editable: boolean): LabelCard {
  const label = () => store.frame.task.labels[index];
  const about = h("div", { class: "aw-x-about" });
  const credits = h("div", { class: "aw-x-credits" });
  const gold = button("", () => (store.isGold(label()) ? store.change("unmark") : store.mark(label())), {
    class: "aw-button aw-x-mark",
  });
  const edit = button("Edit", () => store.update({ editing: index }), {
    class: "aw-button aw-quiet aw-x-edit",
    title: "Write a correction, starting from this label (E)",
  });
  const element = h(
    "article",
    {
      class: "aw-x-label",
      onclick: () => store.update({ chosen: index }),
      onpointerenter: () => store.hover(index),
      onpointerleave: () => store.hover(null),
    },
    h("header", {}, about, h("div", { class: "aw-x-actions" }, editable && edit, gold)),
    h("div", { class: "aw-x-drawing" }, drawing),
    credits,
  );

  const drawButton = whenChanged((state: "open" | "pending" | "gold" | "unsaved") => {
    element.dataset.state = state;
    gold.ariaPressed = String(state === "gold" || state === "unsaved");
    gold.title = gold.ariaPressed === "true" ? "Take the gold off (U)" : "This one is right (G)";
    fill(
      gold,
      { open: "☆ Mark gold", pending: "★ Marking…", gold: "★ Gold", unsaved: "★ Gold, unsaved" }[state],
    );
  });

  function update(): void {
    const { task } = store.frame;
    const { rows } = label();
    const isGold = store.isGold(label());
    const isPending = store.pending?.task === task.code && store.pending.label === index;
    const error = rows.reduce((least, row) => Math.min(least, task.errors[row]), Infinity);
    const merged = isGold ? 0 : task.contributions.length;
    const made = [
      h("b", {}, isGold ? "Correction" : merged ? "Merged" : "By the model"),
      merged > 0 && h("span", { class: "aw-x-figure" }, ` from ${count(merged, "label")}`),
    ];
    refill(
      about,
      index === task.answer && !isGold && h("span", { class: "aw-badge aw-x-answer" }, "Answer"),
      rows.length ? authors(store, label()) : made,
      rows.length > 0 &&
        h(
          "span",
          { class: "aw-x-figure", title: "Estimated distance from the truth" },
          `error ${figure(error)}`,
        ),
    );
    refill(credits, !rows.length && contributors(store));
    drawButton(isGold ? (task.unsaved ? "unsaved" : "gold") : isPending ? "pending" : "open");
  }

  return { element, update };
}

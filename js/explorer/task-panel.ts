// The task in hand: its source, and its annotations from the best to the worst.
import { rendererFor } from "../kinds";
import type { Setting } from "../kinds/kind";
import { button, fill, h } from "../shared/dom";
import { count, percent } from "../shared/format";
import { correction } from "./correction";
import { type LabelCard, labelCard } from "./label-card";
import type { Task } from "./records";
import { loadMedia, type Media, releaseMedia, sourceContent } from "./source";
import { type Store, whenChanged } from "./store";

/** Drawing hundreds of labels would hold up every change of task; the rest are one click away. */
const FIRST_CARDS = 40;

function bestFirst({ labels, errors, answer }: Task): number[] {
  const error = labels.map(({ rows, index }) =>
    index === answer ? -1 : Math.min(...rows.map((row) => errors[row])),
  );
  return labels.map(({ index }) => index).sort((a, b) => error[a] - error[b]);
}

export function taskPanel(store: Store) {
  const renderer = rendererFor(store.setup.kind);
  const title = h("div", { class: "aw-x-heading" });
  const source = h("div", { class: "aw-x-source" });
  const stageTitle = h("div", { class: "aw-x-note" });
  const stage = h("div", { class: "aw-x-stage" });
  const deck = h("div", { class: `aw-x-labels aw-k-${renderer.arrangement ?? "rows"}`, tabindex: -1 });
  const desk = h("div", { class: "aw-x-desk" });
  const key = renderer.key && h("div", { class: "aw-x-note aw-x-key" }, renderer.key);
  const element = h("section", { class: "aw-x-task" }, title, source, stageTitle, stage, deck, key, desk);
  let media: Media = {};
  /** Label indices. A refit does not move the cards under the pointer; the next visit sorts them again. */
  let order: number[] = [];
  let limit = FIRST_CARDS;
  let cards = new Map<number, LabelCard>();
  let setting: Setting<unknown>;

  const open = whenChanged((code: number) => {
    const { task } = store.frame;
    releaseMedia(media);
    [media, order, limit] = [{}, [], FIRST_CARDS];
    deck.scrollTo(0, 0);
    fill(source, sourceContent(task, media, renderer));
    if (!task.source.image && !task.source.audio) return;
    loadMedia(store, task).then((loaded) => {
      if (code !== store.frame.task.code) return releaseMedia(loaded);
      media = loaded;
      fill(source, sourceContent(task, media, renderer));
      store.update();
    });
  });

  const drawCards = whenChanged((..._inputs: unknown[]) => {
    const { task } = store.frame;
    const { labels, answer } = task;
    const given = labels.flatMap(({ rows, drawing }) => rows.map(() => drawing));
    const { vocabulary } = store.setup;
    setting = {
      ...task.source,
      picture: media.picture,
      labels: given,
      answer: labels[answer].drawing,
      vocabulary,
    };
    const touched = store.chosen !== null || task.goldAt !== null || deck.matches(":hover");
    const kept = touched ? order.filter((index) => index < labels.length) : [];
    order = [...bestFirst(task).filter((index) => !kept.includes(index)), ...kept];
    cards = new Map(
      order
        .slice(0, limit)
        .map((index) => [
          index,
          labelCard(store, index, renderer.draw(labels[index].drawing, setting), !!renderer.edit),
        ]),
    );
    const showAll = () => {
      limit = Infinity;
      store.update();
    };
    fill(
      deck,
      [...cards.values()].map((card) => card.element),
      order.length > limit && button(`Show ${order.length - limit} more`, showAll),
    );
  });

  const drawTitle = whenChanged((id: string, facts: string[], partial: boolean) =>
    fill(
      title,
      h("b", { class: "aw-x-id", title: id }, /^\S{1,40}$/.test(id) && /\d/.test(id) ? `Task ${id}` : id),
      h("span", { class: "aw-muted" }, facts.join(" · ")),
      partial && button("Unmark", () => store.change("unmark"), { class: "aw-x-link" }),
    ),
  );

  const drawDesk = whenChanged((editing: number | null) => {
    const form =
      editing === null ? null : correction(store, store.frame.task.labels[editing], renderer, setting);
    element.classList.toggle("aw-x-editing", form !== null);
    fill(desk, form);
    (form?.querySelector("textarea") ?? form)?.focus({ preventScroll: true });
  });

  const drawStage = whenChanged((index: number, ..._inputs: unknown[]) => {
    const { task } = store.frame;
    const { drawing, rows } = task.labels[index];
    const drawn = renderer.stage?.(drawing, setting);
    const whose =
      index === task.answer
        ? `the ${task.goldAt ? "gold" : "answer"}`
        : `${store.setup.workers[task.workers[rows[0]]]}'s label`;
    fill(stageTitle, drawn && `Showing ${whose}. Point at another below to compare.`);
    fill(stage, drawn);
  });

  /** On a long text, the marks may be far down. */
  const scrollStage = whenChanged((..._inputs: unknown[]) => {
    stage.scrollTo(0, (stage.querySelector("mark")?.offsetTop ?? 0) - 48);
  });

  const reveal = whenChanged((index: number | null) => {
    const card = cards.get(index ?? -1)?.element;
    if (!card) return;
    const [own, around] = [card.getBoundingClientRect(), deck.getBoundingClientRect()];
    const shift = (start: number, end: number) => Math.min(start - 6, Math.max(0, end + 6));
    deck.scrollBy(
      shift(own.left - around.left, own.right - around.right),
      shift(own.top - around.top, own.bottom - around.bottom),
    );
  });

  const drawn = () => {
    const { code, answer, labels, goldAt } = store.frame.task;
    return [code, answer, labels[answer].text, labels.length, goldAt !== null, media.picture?.address.length];
  };

  store.on("change", () => {
    const { task, list } = store.frame;
    open(task.code);
    if (store.chosen !== null && order.indexOf(store.chosen) >= limit) limit = Infinity;
    drawCards(...drawn(), limit);
    for (const card of cards.values()) card.update();
    const partial = task.goldTokens.length;
    const facts = [
      count(task.workers.length, "label"),
      task.goldAt ? "gold" : `confidence ${percent(task.confidence)}`,
      task.tie && !task.goldAt && "tied",
      list.mode === "queue" && !task.goldAt && list.rows.find((row) => row.task === task.code)?.gist,
      partial && `gold on ${count(partial, "token")}${task.unsaved ? ", unsaved" : ""}`,
    ];
    drawTitle(task.id, facts.filter(Boolean) as string[], partial > 0);
    drawDesk(store.editing);
    reveal(store.chosen);
  });

  store.on("pointer", () => {
    const { task } = store.frame;
    const rows = store.hoveredRows;
    const lit = task.labels.filter(
      (label) => label.index === store.hovered.label || label.rows.some((row) => rows.includes(row)),
    );
    for (const [index, { element }] of cards) {
      element.classList.toggle("aw-x-hovered", lit.includes(task.labels[index]));
      element.ariaCurrent = String(index === store.inHand.index);
    }
    drawStage((lit[0] ?? store.inHand).index, ...drawn());
    if (stage.firstChild) scrollStage(task.code, stage.isConnected && store.view);
  });

  return {
    element,
    editable: !!renderer.edit,
    /** Label indices as the cards lie. */
    order: () => order,
    dispose: () => releaseMedia(media),
  };
}

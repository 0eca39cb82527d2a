// The explorer: puts the panels together. It knows nothing of Jupyter.
import "./explorer.css";
import "./quality.css";
import "./panels.css";
import "./task.css";
import { type MountedCards, mountCards } from "../cards";
import { button, fill, h } from "../shared/dom";
import { count, percent } from "../shared/format";
import { keepFocus } from "./focus";
import { type Controls, pressKey } from "./keys";
import { exportMenu, helpMenu } from "./menus";
import { notices } from "./notices";
import { overviewPlot } from "./overview";
import { tabs } from "./parts";
import { qualityView } from "./quality";
import { statusBar } from "./status-bar";
import { type Store, type View, whenChanged } from "./store";
import { taskList } from "./task-list";
import { taskPanel } from "./task-panel";
import { taskPlot } from "./task-plot";
import { workerPanel } from "./worker-panel";

function toolbar(store: Store, help: HTMLElement): HTMLElement {
  const { nLabels, nTasks, workers, kind, hasCards } = store.setup;
  const titles = { answers: "Answers", ...(hasCards && { cards: "Worker cards" }), quality: "Quality" };
  const [views, showView] = tabs<View>(titles, (view) => store.update({ view }));
  const quality = h("span", { class: "aw-x-figure" });
  views.lastElementChild?.append(quality);
  const quiet = (name: "undo" | "redo", text: string, key: string) =>
    button(text, () => store.change(name), { class: "aw-button aw-quiet", title: `${text} (${key})` });
  const [undo, redo] = [quiet("undo", "Undo", "Z"), quiet("redo", "Redo", "Y")];
  const sizes = [
    count(nTasks, "task"),
    count(workers.length, "worker"),
    `${count(nLabels, "label")} (${kind})`,
  ];
  const drawQuality = whenChanged((text: string) => fill(quality, text));

  store.on("change", () => {
    const found = store.findings.quality;
    showView(store.view);
    undo.disabled = !store.frame.status.canUndo;
    redo.disabled = !store.frame.status.canRedo;
    drawQuality(found ? ` ${percent(found.low)}–${percent(found.high)}` : "");
  });
  return h(
    "header",
    { class: "aw-x-toolbar" },
    views,
    h("span", { class: "aw-x-cut aw-muted aw-x-sizes" }, sizes.join(" · ")),
    h("div", { class: "aw-x-line" }, undo, redo, exportMenu(store), help),
  );
}

/** The worker cards are mounted when first opened, because their model may have to be fitted for them. */
function cardsView(store: Store) {
  const element = h("div", { class: "aw-x-cards" });
  let cards: MountedCards | undefined;
  const refresh = whenChanged((..._inputs: unknown[]) => cards?.refresh());
  store.on("change", () => {
    if (store.view !== "cards") return;
    cards ??= mountCards(element, {
      request: (name, payload) => store.request(`cards.${name}`, payload),
      openTask(task) {
        store.update({ view: "answers" });
        store.select(task);
      },
    });
    refresh(store.frame.fit.number, store.frame.status);
  });
  return {
    element,
    open(worker: number) {
      store.update({ view: "cards" });
      cards?.showWorker(worker);
    },
    dispose: () => cards?.dispose(),
  };
}

/** Fills a themed root (shared/theme.ts), and returns the function that lets go of it. */
export function mountExplorer(root: HTMLElement, store: Store): () => void {
  const views = {} as Record<View, HTMLElement>;
  // First, so that a panel has its size by the time it draws.
  store.on("change", () => {
    for (const [name, view] of Object.entries(views)) view.hidden = name !== store.view;
    // Tests and benchmarks wait on these.
    Object.assign(root.dataset, { fit: store.frame.fit.number, task: store.frame.task.id });
  });
  const cards = cardsView(store);
  const [list, task] = [taskList(store), taskPanel(store)];
  const panels = [list, taskPlot(store), task, workerPanel(store, cards.open), overviewPlot(store)];
  views.answers = h(
    "div",
    { class: "aw-x-answers" },
    panels.map((panel) => panel.element),
  );
  views.cards = cards.element;
  views.quality = qualityView(store);
  const help = helpMenu(store);
  fill(root, toolbar(store, help), Object.values(views), notices(store), statusBar(store));

  const controls: Controls = {
    store,
    order: task.order,
    editable: task.editable,
    async search() {
      if (store.frame.list.mode !== "tasks") await store.arrange({ mode: "tasks" });
      list.search.focus();
    },
    help() {
      help.open = !help.open;
      help.querySelector("summary")?.focus();
    },
  };
  root.addEventListener("keydown", (event) => pressKey(event, controls));
  const releaseFocus = keepFocus(root, store);
  // The root may not be attached yet, and lists can scroll to their place only once it is.
  const attached = new ResizeObserver(() => requestAnimationFrame(() => store.update()));
  attached.observe(views.answers);
  store.update();
  return () => {
    for (const part of [...panels, cards]) part.dispose();
    attached.disconnect();
    releaseFocus();
  };
}

// All tasks, the review queue, or a random spot check. Python keeps the order and sends a window of it.
import { button, type Child, fill, h } from "../shared/dom";
import { count, percent } from "../shared/format";
import { dropDown, tabs } from "./parts";
import type { Listing, Mode } from "./records";
import { type Store, whenChanged } from "./store";
import { VirtualList } from "./virtual-list";

const SORTS = {
  uncertain: "Least certain",
  certain: "Most certain",
  hard: "Hardest",
  changed: "Just changed",
  gold: "Gold first",
  id: "By id",
};
const ADVICE = {
  queue: "Where a mark should help most. Enter marks the outlined label and moves on.",
  spot: "Random tasks. Mark each in turn, skipping none: they test the quality estimate.",
};
const TYPING_PAUSE_MS = 150;
const ROWS_AHEAD = 20;

function rowContent({ id, gist, confidence, gold, unsaved, changed }: Listing["rows"][number]): Child {
  const meter = h("span", { class: "aw-x-meter" }, h("i", { style: { width: percent(confidence) } }));
  return [
    h(
      "div",
      { class: "aw-x-line" },
      h("b", { class: "aw-x-cut" }, id),
      changed && !gold && h("span", { class: "aw-badge aw-x-answer" }, "changed"),
      unsaved && h("span", { class: "aw-badge aw-x-unsaved" }, "unsaved"),
      gold && !unsaved && h("span", { class: "aw-badge aw-x-gold" }, "★ gold"),
      !gold && [meter, h("span", { class: "aw-x-figure" }, percent(confidence))],
    ),
    h("div", { class: "aw-x-cut aw-muted" }, gist),
  ];
}

export function taskList(store: Store) {
  const rowAt = (position: number) => store.frame.list.rows[position - store.frame.list.start];
  let fetching = false;
  let typing = 0;

  const list = new VirtualList({
    label: "Tasks",
    rowHeight: 44,
    row(position) {
      const row = rowAt(position);
      if (!row) return { content: h("span", { class: "aw-muted" }, "…") };
      const title = `${row.id}\n${row.gist}\nConfidence ${percent(row.confidence)}`;
      return { content: rowContent(row), selected: row.task === store.frame.task.code, title };
    },
    pick: (position) => rowAt(position) && store.select(rowAt(position).task),
    async scrolled(first, last) {
      if (fetching || first === last || (rowAt(first) && rowAt(last - 1))) return;
      fetching = true;
      const fetched = await store.act("scroll", { start: Math.max(0, first - ROWS_AHEAD) });
      fetching = false;
      if (fetched) requestAnimationFrame(() => list.draw());
    },
  });
  const search = h("input", {
    class: "aw-input",
    type: "search",
    placeholder: "Search",
    "aria-label": "Search tasks and labels",
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(() => store.arrange({ search: search.value }), TYPING_PAUSE_MS);
    },
    onkeydown: (event) => event.key === "Enter" && list.element.focus(),
  });
  const sort = dropDown("Sort tasks", SORTS, (key) => store.arrange({ sort: key }));
  const tools = h("div", { class: "aw-x-tools" }, search, sort);
  const note = h("div", { class: "aw-x-note" });
  const [modes, showMode] = tabs<Mode>({ tasks: "Tasks", queue: "Queue", spot: "Spot check" }, (mode) => {
    store.arrange({ mode });
    list.element.focus({ preventScroll: true });
  });

  const drawTools = whenChanged(
    (mode: Mode, sorted: string, sought: string, worker: number | null, total: number) => {
      showMode(mode);
      tools.hidden = mode !== "tasks";
      sort.value = sorted;
      if (!search.matches(":focus")) search.value = sought;
      const link = (text: string, click: () => void) => button(text, click, { class: "aw-x-link" });
      if (mode !== "tasks") {
        const more = mode === "spot" && total > 0 && link("Draw more", () => store.arrange({ mode }));
        fill(note, total ? ADVICE[mode] : "Every task has gold.", " ", more);
      } else if (worker !== null) {
        fill(
          note,
          `${count(total, "task")} by ${store.setup.workers[worker]} `,
          link("Show all", () => store.filter(null)),
        );
      } else fill(note, sought !== "" && `${count(total, "task")} found`);
    },
  );
  const reveal = whenChanged((position: number | null, ..._arrangement: unknown[]) =>
    list.reveal(position ?? 0),
  );

  store.on("change", () => {
    const { mode, sort, search, worker, total, position } = store.frame.list;
    drawTools(mode, sort, search, worker, total);
    list.resize(total);
    if (list.height) reveal(position, mode, sort, search, worker);
    list.draw();
  });
  return {
    element: h("section", { class: "aw-x-tasks" }, modes, tools, note, list.element),
    search,
    dispose: () => list.dispose(),
  };
}

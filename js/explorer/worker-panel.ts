import { reliabilityColour } from "../shared/colours";
import { button, type Child, fill, h } from "../shared/dom";
import { clamp, count, figure } from "../shared/format";
import { dropDown, heading } from "./parts";
import { type Store, whenChanged } from "./store";
import { VirtualList } from "./virtual-list";

const SORTS = { best: "Best first", weak: "Weakest", busy: "Busiest", here: "This task", flagged: "Flagged" };

export function workerPanel(store: Store, openCard: (worker: number) => void) {
  const { workers: names, labelCounts, hasCards } = store.setup;
  let order: number[] = [];
  let [lowest, highest] = [0, 1];
  const flagsOf = (worker: number | null) =>
    store.findings.flags?.filter((flag) => flag.worker === worker) ?? [];

  function interval(worker: number): Child {
    const { skill, low, high, standing } = store.frame.fit.workers;
    const at = (value: number) => clamp((100 * (value - lowest)) / (highest - lowest || 1), 0, 100);
    return h(
      "span",
      { class: "aw-x-interval", style: { color: reliabilityColour(standing[worker]) } },
      h("b", { style: { left: `${at(low[worker])}%`, right: `${100 - at(high[worker])}%` } }),
      h("i", { style: { left: `${at(skill[worker])}%` } }),
    );
  }

  function summary(worker: number): string {
    const { skill, low, high } = store.frame.fit.workers;
    const range = `90% interval ${figure(low[worker])} to ${figure(high[worker])}`;
    return `${names[worker]}: skill ${figure(skill[worker])} (${range}), ${count(labelCounts[worker], "label")}.`;
  }

  const list = new VirtualList({
    label: "Workers",
    rowHeight: 22,
    row(position) {
      const worker = order[position];
      const { task, fit } = store.frame;
      const flags = flagsOf(worker);
      return {
        content: [
          h(
            "span",
            { class: "aw-x-line" },
            h("span", { class: "aw-x-cut" }, names[worker]),
            flags.length > 0 && h("b", { class: "aw-error", "aria-label": "flagged" }, "⚑"),
          ),
          interval(worker),
          h("span", { class: "aw-x-figure" }, figure(fit.workers.skill[worker])),
          h("span", { class: "aw-x-figure" }, labelCounts[worker].toLocaleString("en")),
        ],
        selected: worker === store.frame.list.worker,
        hovered:
          worker === store.hovered.worker || store.hoveredRows.some((row) => task.workers[row] === worker),
        title: [summary(worker), ...flags.map((flag) => flag.evidence)].join("\n"),
      };
    },
    pick: (position) => store.filter(order[position] === store.frame.list.worker ? null : order[position]),
    hover: (position) => store.hover(null, position === null ? null : order[position]),
  });
  list.element.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step || !order.length) return;
    event.preventDefault();
    const position = clamp(order.indexOf(store.frame.list.worker ?? -1) + step, 0, order.length - 1);
    list.reveal(position);
    store.filter(order[position]);
  });

  const search = h("input", {
    class: "aw-input",
    type: "search",
    placeholder: "Find",
    "aria-label": "Find a worker",
    oninput: () => restart(),
  });
  const sort = dropDown("Sort workers", SORTS, () => restart());
  const detail = h("div", { class: "aw-x-note" });

  const arrange = whenChanged((by: string, sought: string, ..._inputs: unknown[]) => {
    const { skill, low, high } = store.frame.fit.workers;
    const listed = {
      here: [...store.frame.task.workers],
      flagged: store.findings.flags?.map((flag) => flag.worker) ?? [],
    }[by];
    const rank = by === "busy" ? labelCounts : skill;
    order = [...new Set(listed ?? names.keys())].filter((worker) =>
      names[worker].toLowerCase().includes(sought),
    );
    order.sort((a, b) => (by === "weak" ? rank[a] - rank[b] : rank[b] - rank[a]));
    const ends = [...low, ...skill, ...high].filter(Number.isFinite);
    [lowest, highest] = [
      ends.reduce((a, b) => Math.min(a, b), Infinity),
      ends.reduce((a, b) => Math.max(a, b), -Infinity),
    ];
    list.resize(order.length);
  });
  const drawDetail = whenChanged((worker: number | null, text: string, evidence: string[]) => {
    if (worker === null) return fill(detail, !order.length && "No such worker.");
    const card = hasCards && button("Open card", () => openCard(worker), { class: "aw-x-link" });
    fill(
      detail,
      text,
      " ",
      card,
      evidence.map((sentence) => h("div", { class: "aw-error" }, `⚑ ${sentence}`)),
    );
  });

  function draw(): void {
    const {
      fit,
      task,
      list: { worker },
    } = store.frame;
    arrange(
      sort.value,
      search.value.trim().toLowerCase(),
      fit.number,
      sort.value === "here" && task.code,
      store.findings.flags?.map((flag) => flag.worker),
    );
    drawDetail(
      worker,
      worker === null ? String(order.length) : summary(worker),
      flagsOf(worker).map((flag) => flag.evidence),
    );
  }

  function restart(): void {
    draw();
    list.reveal(0);
  }

  store.on("change", draw);
  store.on("pointer", () => list.draw());
  const columns = h(
    "div",
    { class: "aw-x-columns" },
    ["Click to filter", "90% interval", "Skill", "Labels"].map((title) => h("span", {}, title)),
  );
  return {
    element: h(
      "section",
      { class: "aw-x-workers" },
      heading("Workers", search, sort),
      columns,
      list.element,
      detail,
    ),
    dispose: () => list.dispose(),
  };
}

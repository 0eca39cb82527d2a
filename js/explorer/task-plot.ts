import { h } from "../shared/dom";
import { type Dot, EmbeddingPlot, embeddingLegend } from "../shared/embedding";
import { figure } from "../shared/format";
import type { Point } from "../shared/spread";
import { heading } from "./parts";
import type { Store } from "./store";

const MOST_CAPTIONS = 8;

export function taskPlot(store: Store) {
  const plot = new EmbeddingPlot();
  const merged = h("span", {}, h("i", {}, "◇"), "merged");
  const legend = embeddingLegend();
  legend.lastChild?.before(merged);
  const labelOf = (row: number) => store.frame.task.labels.findIndex((label) => label.rows.includes(row));

  plot.onHover = (row) =>
    row === null ? store.hover(null) : store.hover(labelOf(row), store.frame.task.workers[row]);
  plot.onPick = (row) => store.update({ chosen: labelOf(row) });

  store.on("change", () => {
    const { task, fit } = store.frame;
    const dots = [...task.workers].map(
      (worker, row): Dot => ({
        at: [task.points[2 * row], task.points[2 * row + 1]],
        reliability: fit.workers.standing[worker],
        name: `${store.setup.workers[worker].slice(0, 16)} · ${figure(task.errors[row])}`,
      }),
    );
    const pending = store.pending?.task === task.code ? task.labels[store.pending.label] : undefined;
    const given = task.labels.filter((label) => label.rows.length);
    const named = store.setup.kind === "category" && given.length <= MOST_CAPTIONS ? given : [];
    merged.hidden = typeof task.answerAt === "number" || task.goldAt !== null;
    plot.show({
      key: task.code,
      dots,
      answer: task.goldAt && typeof task.answerAt !== "number" ? null : task.answerAt,
      gold: pending ? (pending.rows[0] ?? (task.answerAt as Point)) : task.goldAt,
      captions: named.map(({ rows, text }) => ({ dots: rows, text: `“${text}”` })),
    });
  });
  store.on("pointer", () => {
    const { hoveredRows, chosen, inHand, frame } = store;
    const filtered = [...frame.task.workers.keys()].filter(
      (row) => frame.task.workers[row] === frame.list.worker,
    );
    plot.highlight(hoveredRows.length ? hoveredRows : chosen === null ? filtered : inHand.rows);
  });

  const caption = h(
    "span",
    { class: "aw-muted" },
    "Each dot is a label: the nearer the centre, the smaller its estimated error.",
  );
  return {
    element: h("section", { class: "aw-x-plot" }, heading("This task", caption), plot.element, legend),
    dispose: () => plot.dispose(),
  };
}

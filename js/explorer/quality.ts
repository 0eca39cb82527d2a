// How good the answers are, how that has grown with the gold, and which workers look suspect.
import { button, type Child, fill, h, svg } from "../shared/dom";
import { count, percent, roundStep } from "../shared/format";
import { dot, heading } from "./parts";
import type { Estimate, Findings, Mode } from "./records";
import { type Store, whenChanged } from "./store";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [520, 240, 42, 14, 10, 38];

function ticks(from: number, to: number, step: number): number[] {
  return Array.from({ length: Math.round((to - from) / step) + 1 }, (_, index) => from + index * step);
}

function curveChart(curve: Estimate[]): SVGElement {
  const [least, most] = [
    Math.min(...curve.map(({ low }) => low)),
    Math.max(...curve.map(({ high }) => high)),
  ];
  const rise = roundStep(Math.max(most - least, 0.04) / 5);
  const [floor, ceiling] = [
    Math.min(Math.floor(least / rise) * rise, 1 - rise),
    Math.ceil(most / rise) * rise,
  ];
  const [first, last] = [curve[0].n_gold, curve[curve.length - 1].n_gold];
  const run = roundStep(Math.max(last - first, 5) / 5);
  const [start, end] = [Math.floor(first / run) * run, Math.ceil(Math.max(last, first + 5) / run) * run];
  const x = (marks: number) => LEFT + ((marks - start) / (end - start)) * (WIDTH - LEFT - RIGHT);
  const y = (score: number) =>
    HEIGHT - BOTTOM - ((score - floor) / (ceiling - floor)) * (HEIGHT - TOP - BOTTOM);
  const line = (part: keyof Estimate) => curve.map((point) => `${x(point.n_gold)},${y(point[part])}`);
  const now = curve[curve.length - 1];
  return svg(
    "svg",
    {
      class: "aw-x-curve",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "Estimated quality by number of gold marks",
    },
    ticks(floor, ceiling, rise).map((score) => [
      svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(score), y2: y(score) }),
      svg("text", { x: LEFT - 6, y: y(score) + 4, "text-anchor": "end" }, percent(score)),
    ]),
    ticks(start, end, run).map((marks) => svg("text", { x: x(marks), y: HEIGHT - BOTTOM + 16 }, marks)),
    svg("text", { x: (LEFT + WIDTH) / 2, y: HEIGHT - 4 }, "tasks with gold"),
    svg("polygon", { points: [...line("high"), ...line("low").reverse()].join(" ") }),
    svg("polyline", { points: line("estimate").join(" ") }),
    svg("path", { d: `M${x(now.n_gold)} ${y(now.low)}V${y(now.high)}` }),
    svg("circle", { cx: x(now.n_gold), cy: y(now.estimate), r: 4 }),
  );
}

function verdict(flags: Findings["flags"]): string {
  if (!flags) return "Looking…";
  if (flags.length) return "A flag is a reason to look, not a verdict.";
  return "Nobody seems to answer at random, to give one answer throughout, or to copy another worker.";
}

export function qualityView(store: Store): HTMLElement {
  const element = h("div", { class: "aw-x-quality" });
  const visit = (action: () => void) => () => {
    store.update({ view: "answers" });
    action();
  };
  const work = (mode: Mode) => visit(() => store.arrange({ mode }));

  function flagged({ worker, flag, evidence }: NonNullable<Findings["flags"]>[number]): Child {
    return h(
      "article",
      { class: "aw-x-flag" },
      h(
        "div",
        { class: "aw-x-line" },
        dot(store.frame.fit.workers.standing[worker]),
        h("b", { class: "aw-x-cut" }, store.setup.workers[worker]),
        h("span", { class: "aw-badge aw-x-unsaved" }, `⚑ ${flag}`),
        button(
          "See their tasks",
          visit(() => store.filter(worker)),
          { class: "aw-x-link" },
        ),
      ),
      evidence,
    );
  }

  const draw = whenChanged(({ quality, curve = [], flags, error }: Findings) => {
    if (!quality)
      return fill(
        element,
        h(
          "section",
          { class: error ? "aw-error" : "aw-muted" },
          error ?? "The estimate follows when the fit rests.",
        ),
      );
    const range = `90% interval ${percent(quality.low)} to ${percent(quality.high)}, with gold on ${count(quality.n_gold, "task")}`;
    fill(
      element,
      h(
        "section",
        {},
        heading("Estimated quality of the answers"),
        h("div", {}, h("strong", {}, percent(quality.estimate)), h("span", { class: "aw-muted" }, range)),
        h("div", {}, `The mean score that the answers would get against the truth. ${quality.basis}`),
        curveChart(curve),
        h(
          "div",
          { class: "aw-muted" },
          "When the curve flattens, further marks buy little. The queue raises it fastest; only random spot checks can tell whether it is right.",
        ),
        h(
          "div",
          { class: "aw-x-line" },
          button("Work the queue", work("queue"), { class: "aw-button aw-primary" }),
          button("Spot-check random tasks", work("spot")),
        ),
      ),
      h(
        "section",
        {},
        heading("Flagged workers"),
        h("div", { class: error ? "aw-error" : "aw-muted" }, error ?? verdict(flags)),
        flags?.map(flagged),
      ),
    );
  });
  store.on("change", () => store.view === "quality" && draw(store.findings));
  return element;
}

// Every annotation at once: a column a task, from the least certain; the higher a dot, the larger its error.
import { Surface } from "../shared/canvas";
import { reliabilityColour, reliabilityRgb } from "../shared/colours";
import { h } from "../shared/dom";
import { clamp, count, figure, percent } from "../shared/format";
import { heading } from "./parts";
import type { Overview } from "./records";
import { type Store, whenChanged } from "./store";

const [LEFT, RIGHT, TOP, BOTTOM] = [40, 10, 6, 8];
/** Past this many, dots are written as pixels, which is far quicker than drawing them. */
const MOST_CIRCLES = 4000;
/** A complete overview of large data is asked for only after the fit has rested this long. */
const REST_MS = 500;

export function overviewPlot(store: Store) {
  let data: Overview = store.frame.fit.overview;
  let version = 0;
  let column: number | null = null;
  let resting = 0;
  const dots = document.createElement("canvas");
  const surface = new Surface("Estimated error of all annotations, by task", paint);
  const { canvas } = surface;
  const caption = h("span", { class: "aw-muted aw-x-cut" });

  const columnWidth = () => (surface.width - LEFT - RIGHT) / data.tasks.length;
  const across = (index: number) => LEFT + (index + 0.5) * columnWidth();

  /** A task's labels lie side by side in its column, so that equal errors stay apart. */
  function eachLabel(visit: (x: number, y: number, worker: number) => void): void {
    const { starts, heights, workers } = data;
    const [width, scale] = [Math.min(columnWidth(), 30) * 0.6, (surface.height - TOP - BOTTOM) / 255];
    for (let index = 0; index < data.tasks.length; index++) {
      const [first, size, middle] = [starts[index], starts[index + 1] - starts[index], across(index)];
      for (let row = first; row < first + size; row++) {
        visit(
          middle + ((row - first + 0.5) / size - 0.5) * width,
          surface.height - BOTTOM - heights[row] * scale,
          workers[row],
        );
      }
    }
  }

  function circle(context: CanvasRenderingContext2D, x: number, y: number, radius: number): void {
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
  }

  const paintDots = whenChanged((width: number, height: number, _version: number) => {
    Object.assign(dots, { width, height });
    const context = dots.getContext("2d") as CanvasRenderingContext2D;
    const { standing } = store.frame.fit.workers;
    const ratio = width / surface.width;
    if (data.heights.length <= MOST_CIRCLES) {
      const colours = Array.from(standing, reliabilityColour);
      context.scale(ratio, ratio);
      context.globalAlpha = 0.8;
      eachLabel((x, y, worker) => {
        context.fillStyle = colours[worker];
        circle(context, x, y, data.heights.length > 1200 ? 1.5 : 2);
      });
      return;
    }
    // Each pixel takes the mean colour of its labels, and is the more opaque the more it has.
    const colours = Array.from(standing, reliabilityRgb);
    const sums = new Float32Array(width * height * 4);
    const size = Math.round((data.heights.length > 60_000 ? 1 : 2) * ratio);
    eachLabel((x, y, worker) => {
      const [corner, colour] = [Math.floor(y * ratio) * width + Math.floor(x * ratio), colours[worker]];
      for (let part = 0; part < size * size; part++) {
        const at = 4 * (corner + Math.floor(part / size) * width + (part % size));
        for (let channel = 0; channel < 3; channel++) sums[at + channel] += colour[channel];
        sums[at + 3]++;
      }
    });
    const image = context.createImageData(width, height);
    const usual = 1 + (data.heights.length * size * size) / (width * height);
    for (let at = 0; at < sums.length; at += 4) {
      const labels = sums[at + 3];
      if (!labels) continue;
      for (let channel = 0; channel < 3; channel++) image.data[at + channel] = sums[at + channel] / labels;
      image.data[at + 3] = (255 * labels) / (labels + usual * 0.7);
    }
    context.putImageData(image, 0, 0);
  });

  function band(context: CanvasRenderingContext2D, index: number, colour: string, top = 0): void {
    const width = clamp(columnWidth(), 2, 30);
    context.fillStyle = colour;
    if (index >= 0) context.fillRect(across(index) - width / 2, top, width, surface.height);
  }

  function paint(context: CanvasRenderingContext2D): void {
    const { task, list, fit } = store.frame;
    const floor = surface.height - BOTTOM;
    context.fillStyle = surface.colour("line");
    for (const y of [TOP, floor]) context.fillRect(LEFT, y, surface.width - LEFT - RIGHT, 1);
    context.fillStyle = surface.colour("muted");
    context.textAlign = "right";
    context.fillText(figure(data.top), LEFT - 5, TOP + 5);
    context.fillText("error", LEFT - 5, (TOP + floor) / 2 + 4);
    context.fillText("0", LEFT - 5, floor + 3);

    const worker = store.hovered.worker ?? list.worker;
    paintDots(canvas.width, canvas.height, version);
    context.globalAlpha = worker === null ? 1 : 0.25;
    context.drawImage(dots, 0, 0, surface.width, surface.height);
    context.globalAlpha = 0.15;
    band(context, column ?? -1, surface.colour("ink"));
    context.globalAlpha = columnWidth() < 4 ? 0.8 : 0.28;
    band(context, data.tasks.indexOf(task.code), surface.colour("accent"));
    context.globalAlpha = 1;
    const gold = surface.colour("gold");
    for (let index = 0; index < data.gold.length; index++)
      if (data.gold[index]) band(context, index, gold, floor + 3);
    if (worker === null) return;
    context.fillStyle = reliabilityColour(fit.workers.standing[worker]);
    eachLabel((x, y, author) => author === worker && circle(context, x, y, 2.5));
  }

  function describe(): void {
    const sample = data.complete ? "" : `, ${count(data.tasks.length, "task")} of them shown`;
    caption.textContent =
      column === null
        ? `A column a task, from the least certain${sample}. Click to open.`
        : `Confidence ${percent(data.confidence[column])}, ${count(data.starts[column + 1] - data.starts[column], "label")}. Click to open this task.`;
    surface.repaint();
  }

  function take(overview: Overview): void {
    data = overview;
    column = null;
    version++;
    describe();
  }

  const columnAt = (event: MouseEvent) =>
    clamp(Math.floor((event.offsetX - LEFT) / columnWidth()), 0, data.tasks.length - 1);
  canvas.addEventListener("click", (event) => store.select(data.tasks[columnAt(event)]));
  for (const type of ["pointermove", "pointerleave"] as const) {
    canvas.addEventListener(type, (event) => {
      column = type === "pointermove" ? columnAt(event) : null;
      describe();
    });
  }

  const follow = whenChanged((_fit: number) => {
    const { overview } = store.frame.fit;
    // Once there is a complete overview, samples would only make it flicker.
    if (overview.complete || !data.complete) take(overview);
    clearTimeout(resting);
    // If this fails, the sample stays, and the caption says that it is one.
    if (!overview.complete)
      resting = setTimeout(() => store.request<Overview>("overview").then(take, describe), REST_MS);
  });
  store.on("change", () => follow(store.frame.fit.number));
  const repaint = whenChanged((..._inputs: unknown[]) => surface.repaint());
  store.on("pointer", () => repaint(store.frame.task.code, store.hovered.worker, store.frame.list.worker));
  return {
    element: h(
      "section",
      { class: "aw-x-overview" },
      heading("All annotations", caption),
      h("div", { class: "aw-plot" }, canvas),
    ),
    dispose() {
      clearTimeout(resting);
      surface.dispose();
    },
  };
}

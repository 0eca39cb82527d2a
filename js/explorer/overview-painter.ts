// Every annotation at once: a column a task, from the least certain; the higher a dot, the larger its error.
import { circle, type Surface } from "../shared/canvas";
import { reliabilityColour, reliabilityRgb } from "../shared/colours";
import { clamp, figure } from "../shared/format";
import type { Overview } from "./records";

const [LEFT, RIGHT, TOP, BOTTOM] = [40, 10, 6, 8];
/** Past this many, dots are written as pixels, which is far quicker than drawing them. */
const MOST_CIRCLES = 4000;

interface Highlights {
  column: number | null;
  task: number;
  worker: number | null;
}

/** Paints one overview. Its dots are kept as a picture, so that following the pointer is cheap. */
export class OverviewPainter {
  private readonly dots = Object.assign(document.createElement("canvas"), { width: 0 });

  constructor(private readonly data: Overview) {}

  columnAt(x: number, width: number): number {
    return clamp(Math.floor((x - LEFT) / this.columnWidth(width)), 0, this.data.tasks.length - 1);
  }

  paint(surface: Surface, standing: Float32Array, { column, task, worker }: Highlights): void {
    const { context, width, height, colour } = surface;
    const { data, dots } = this;
    const [floor, step] = [height - BOTTOM, this.columnWidth(width)];
    function band(index: number, fill: string, alpha: number, top = 0): void {
      const wide = clamp(step, 2, 30);
      context.fillStyle = fill;
      context.globalAlpha = alpha;
      if (index >= 0) context.fillRect(LEFT + (index + 0.5) * step - wide / 2, top, wide, height);
    }
    context.fillStyle = colour("line");
    for (const y of [TOP, floor]) context.fillRect(LEFT, y, width - LEFT - RIGHT, 1);
    context.fillStyle = colour("muted");
    context.textAlign = "right";
    context.fillText(figure(data.top), LEFT - 5, TOP + 5);
    context.fillText("error", LEFT - 5, (TOP + floor) / 2 + 4);
    context.fillText("0", LEFT - 5, floor + 3);

    if (dots.width !== context.canvas.width || dots.height !== context.canvas.height)
      this.paintDots(surface, standing);
    context.globalAlpha = worker === null ? 1 : 0.25;
    context.drawImage(dots, 0, 0, width, height);
    band(column ?? -1, colour("ink"), 0.15);
    band(data.tasks.indexOf(task), colour("accent"), step < 4 ? 0.8 : 0.28);
    const gold = colour("gold");
    for (let index = 0; index < data.gold.length; index++)
      if (data.gold[index]) band(index, gold, 1, floor + 3);
    if (worker === null) return;
    context.globalAlpha = 1;
    context.fillStyle = reliabilityColour(standing[worker]);
    this.eachLabel(surface, (x, y, author) => {
      if (author !== worker) return;
      circle(context, [x, y], 2.5);
      context.fill();
    });
  }

  private columnWidth(width: number): number {
    return (width - LEFT - RIGHT) / this.data.tasks.length;
  }

  /** A task's labels lie side by side in its column, so that equal errors stay apart. */
  private eachLabel({ width, height }: Surface, visit: (x: number, y: number, worker: number) => void): void {
    const { starts, heights, workers, tasks } = this.data;
    const step = this.columnWidth(width);
    const [room, scale] = [Math.min(step, 30) * 0.6, (height - TOP - BOTTOM) / 255];
    for (let index = 0; index < tasks.length; index++) {
      const [first, size, middle] = [
        starts[index],
        starts[index + 1] - starts[index],
        LEFT + (index + 0.5) * step,
      ];
      for (let row = first; row < first + size; row++) {
        const x = middle + ((row - first + 0.5) / size - 0.5) * room;
        visit(x, height - BOTTOM - heights[row] * scale, workers[row]);
      }
    }
  }

  private paintDots(surface: Surface, standing: Float32Array): void {
    const { width, height } = surface.context.canvas;
    const context = Object.assign(this.dots, { width, height }).getContext("2d") as CanvasRenderingContext2D;
    const [ratio, total] = [width / surface.width, this.data.heights.length];
    if (total <= MOST_CIRCLES) {
      const colours = Array.from(standing, reliabilityColour);
      context.scale(ratio, ratio);
      context.globalAlpha = 0.8;
      this.eachLabel(surface, (x, y, worker) => {
        context.fillStyle = colours[worker];
        circle(context, [x, y], total > 1200 ? 1.5 : 2);
        context.fill();
      });
      return;
    }
    // Each pixel takes the mean colour of its labels, and is the more opaque the more it has.
    const colours = Array.from(standing, reliabilityRgb);
    const sums = new Float32Array(width * height * 4);
    const size = Math.round((total > 60_000 ? 1 : 2) * ratio);
    this.eachLabel(surface, (x, y, worker) => {
      const [corner, colour] = [Math.floor(y * ratio) * width + Math.floor(x * ratio), colours[worker]];
      for (let part = 0; part < size * size; part++) {
        const at = 4 * (corner + Math.floor(part / size) * width + (part % size));
        for (let channel = 0; channel < 3; channel++) sums[at + channel] += colour[channel];
        sums[at + 3]++;
      }
    });
    const image = context.createImageData(width, height);
    const usual = 1 + (total * size * size) / (width * height);
    for (let at = 0; at < sums.length; at += 4) {
      const labels = sums[at + 3];
      if (!labels) continue;
      for (let channel = 0; channel < 3; channel++) image.data[at + channel] = sums[at + channel] / labels;
      image.data[at + 3] = (255 * labels) / (labels + usual * 0.7);
    }
    context.putImageData(image, 0, 0);
  }
}

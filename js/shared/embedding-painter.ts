// One task's annotations around the estimated truth. Distance from the centre is estimated error.
import { circle, type Surface } from "./canvas";
import { reliabilityColour } from "./colours";
import { clamp, roundStep } from "./format";
import { type Point, spread } from "./spread";

export interface Scene {
  /** Dots glide between scenes with the same key, and jump otherwise. */
  key: string | number;
  /** `standing` is the worker's, 0 to 1; `name` is shown beside a highlighted dot. */
  dots: { at: Point; standing: number; name: string }[];
  /** The index of the dot that is the answer, or the place of an answer that no worker gave. */
  answer: number | Point | null;
  gold: number | Point | null;
  /** Words to print under groups of dots, such as the names of classes. */
  captions?: { dots: number[]; text: string }[];
}

const MARGIN = 16;
/** The time in which a dot covers about two thirds of the way to its place. */
const GLIDE_MS = 90;

function star(context: CanvasRenderingContext2D, [x, y]: Point, radius: number, tips: number): void {
  context.beginPath();
  for (let corner = 0; corner < 2 * tips; corner++) {
    const reach = corner % 2 ? radius * (tips === 4 ? Math.SQRT1_2 : 0.48) : radius;
    const angle = (corner * Math.PI) / tips;
    context.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
  context.closePath();
}

/** Writes with a halo, `drop` pixels under a place, and never past the canvas's edge. */
function write({ context, width, height, colour }: Surface, text: string, [x, y]: Point, drop: number): void {
  const short = text.length > 24 ? `${text.slice(0, 23)}…` : text;
  const [across, down] = [width / 2 - context.measureText(short).width / 2 - 2, height / 2 - 7];
  const at: Point = [clamp(x, -across, across), clamp(y + drop, -down, down)];
  context.textBaseline = "middle";
  context.lineJoin = "round";
  context.lineWidth = 3;
  context.strokeStyle = colour("wash");
  context.strokeText(short, ...at);
  context.fillStyle = colour("ink");
  context.fillText(short, ...at);
}

function paintRings({ context, colour }: Surface, edge: number, reach: number): void {
  const step = roundStep(reach / 5);
  circle(context, [0, 0], edge + 8);
  context.fillStyle = colour("wash");
  context.fill();
  context.strokeStyle = colour("line");
  context.fillStyle = colour("muted");
  context.textAlign = "center";
  for (let error = step; error <= reach; error += step) {
    const radius = (error * edge) / reach;
    circle(context, [0, 0], radius);
    context.stroke();
    context.fillText(String(Number(error.toPrecision(2))), 0, radius - 3);
  }
  context.strokeStyle = colour("muted");
  context.stroke(new Path2D("M-6 0H6M0-6V6"));
}

/** Paints the scenes of one key, and remembers where their dots have got to. */
export class EmbeddingPainter {
  /** In pixels from the centre: the dots, then the answer and the gold. */
  private shown: Point[] = [];
  /** The error at the plot's edge. It only grows, so that the rings hold still. */
  private reach = 0;
  /** When the dots last moved; null at rest. */
  private movedAt: number | null = null;

  dotAt(x: number, y: number): number | null {
    const gaps = this.shown.slice(0, -2).map((at) => Math.hypot(at[0] - x, at[1] - y));
    const nearest = Math.min(...gaps);
    return nearest <= 14 ? gaps.indexOf(nearest) : null;
  }

  paint(surface: Surface, scene: Scene, highlighted: number[]): void {
    const { context, width, height, colour } = surface;
    const own = [scene.answer, scene.gold].map((at): Point => (Array.isArray(at) ? at : [0, 0]));
    const errors = [...scene.dots.map((dot) => dot.at), ...own];
    const farthest = errors.reduce((most, at) => Math.max(most, Math.hypot(...at)), 0) || 1;
    if (farthest > this.reach || farthest < this.reach / 3) this.reach = farthest * 1.08;
    const edge = Math.max(10, Math.min(width, height) / 2 - MARGIN);
    const size = clamp(34 / Math.sqrt(scene.dots.length + 20), 2, 6);
    const places = errors.map(([x, y]): Point => [(x * edge) / this.reach, (-y * edge) / this.reach]);
    this.glide([...spread(places.slice(0, -2), 2 * size + 3), ...places.slice(-2)]);
    if (this.movedAt !== null) surface.repaint();

    context.translate(width / 2, height / 2);
    paintRings(surface, edge, this.reach);
    context.strokeStyle = colour("paper");
    scene.dots.forEach((dot, index) => {
      circle(context, this.shown[index], size);
      context.fillStyle = reliabilityColour(dot.standing);
      context.fill();
      context.stroke();
    });
    for (const { dots, text } of scene.captions ?? []) {
      const [xs, ys] = [0, 1].map((axis) => dots.map((dot) => this.shown[dot][axis]));
      const [x, y] = [xs, ys].map((values) => values.reduce((sum, value) => sum + value) / dots.length);
      // A long arc has room for the words inside it.
      const isHollow = dots.every((_, index) => Math.hypot(xs[index] - x, ys[index] - y) > size + 12);
      write(surface, text, [x, isHollow ? y : Math.max(...ys)], isHollow ? 0 : size + 12);
    }
    const lit = highlighted.filter((dot) => dot < scene.dots.length);
    for (const index of lit) {
      circle(context, this.shown[index], size + 2);
      context.strokeStyle = colour("accent");
      context.lineWidth = 2;
      context.stroke();
    }
    this.paintAnswerAndGold(surface, scene, size);
    // Several names would cover each other.
    if (lit.length === 1) write(surface, scene.dots[lit[0]].name, this.shown[lit[0]], -size - 13);
  }

  private glide(targets: Point[]): void {
    const now = performance.now();
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const share = still ? 1 : 1 - Math.exp(-Math.max(now - (this.movedAt ?? now), 8) / GLIDE_MS);
    this.movedAt = null;
    this.shown = targets.map(([x, y], index) => {
      const [fromX, fromY] = this.shown[index] ?? [x, y];
      if (Math.hypot(x - fromX, y - fromY) < 0.3) return [x, y];
      this.movedAt = now;
      return [fromX + (x - fromX) * share, fromY + (y - fromY) * share];
    });
  }

  private paintAnswerAndGold(
    { context, colour }: Surface,
    { dots, answer, gold }: Scene,
    size: number,
  ): void {
    context.strokeStyle = colour("ink");
    context.lineWidth = gold === null ? 1.75 : 1;
    if (gold !== null) {
      star(context, this.shown[typeof gold === "number" ? gold : dots.length + 1], 10, 5);
      context.fillStyle = colour("gold");
      context.fill();
      context.stroke();
    }
    if (answer === null) return;
    if (typeof answer === "number") circle(context, this.shown[answer], size + 3);
    else star(context, this.shown[dots.length], 8, 4);
    context.stroke();
  }
}

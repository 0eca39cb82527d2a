// One task's annotations around the estimated truth. Distance from the centre is estimated error.
import { Surface } from "./canvas";
import { reliabilityColour } from "./colours";
import { h } from "./dom";
import { clamp, roundStep } from "./format";
import { type Point, spread } from "./spread";

export interface Dot {
  at: Point;
  /** The worker's standing, 0 to 1. */
  reliability: number;
  /** Shown beside the dot while it is highlighted. */
  name: string;
}

export interface Scene {
  /** Dots glide between scenes with the same key, and jump otherwise. */
  key: string | number;
  dots: Dot[];
  /** The index of the dot that is the answer, or the place of an answer that no worker gave. */
  answer: number | Point | null;
  gold: number | Point | null;
  /** Words to print under groups of dots, such as the names of classes. */
  captions?: { dots: number[]; text: string }[];
}

const MARGIN = 16;
/** The time in which a dot covers about two thirds of the way to its place. */
const GLIDE_MS = 90;

function circle(context: CanvasRenderingContext2D, [x, y]: Point, radius: number): void {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

function star(context: CanvasRenderingContext2D, [x, y]: Point, radius: number, tips: number): void {
  context.beginPath();
  for (let corner = 0; corner < 2 * tips; corner++) {
    const reach = corner % 2 ? radius * (tips === 4 ? Math.SQRT1_2 : 0.48) : radius;
    context.lineTo(
      x + reach * Math.sin((corner * Math.PI) / tips),
      y - reach * Math.cos((corner * Math.PI) / tips),
    );
  }
  context.closePath();
}

export class EmbeddingPlot {
  readonly element: HTMLElement;
  onHover: (dot: number | null) => void = () => {};
  onPick: (dot: number) => void = () => {};
  private readonly surface = new Surface("The task's annotations around the estimated truth", (context) =>
    this.paint(context),
  );
  private scene: Scene | null = null;
  private highlighted: number[] = [];
  /** In pixels from the centre: the dots, then the answer and the gold. */
  private shown: Point[] = [];
  /** The error at the plot's edge. It only grows within a scene, so that the rings hold still. */
  private reach = 0;
  private paintedAt = 0;

  constructor() {
    const { canvas } = this.surface;
    this.element = h("div", { class: "aw-plot" }, canvas);
    canvas.addEventListener("pointermove", (event) => {
      const dot = this.dotAt(event);
      canvas.style.cursor = dot === null ? "" : "pointer";
      this.onHover(dot);
    });
    canvas.addEventListener("pointerleave", () => this.onHover(null));
    canvas.addEventListener("click", (event) => {
      const dot = this.dotAt(event);
      if (dot !== null) this.onPick(dot);
    });
  }

  show(scene: Scene): void {
    if (scene.key !== this.scene?.key || scene.dots.length !== this.scene.dots.length) {
      this.shown = [];
      this.reach = 0;
    }
    this.scene = scene;
    const farthest = this.places(scene).reduce((most, at) => Math.max(most, Math.hypot(...at)), 0) || 1;
    if (farthest > this.reach || farthest < this.reach / 3) this.reach = farthest * 1.08;
    this.paintedAt = performance.now();
    this.surface.repaint();
  }

  highlight(dots: number[]): void {
    this.highlighted = dots;
    this.surface.repaint();
  }

  dispose(): void {
    this.surface.dispose();
  }

  private places(scene: Scene): Point[] {
    const own = [scene.answer, scene.gold].map((at): Point => (Array.isArray(at) ? at : [0, 0]));
    return [...scene.dots.map((dot) => dot.at), ...own];
  }

  private dotAt(event: MouseEvent): number | null {
    const [x, y] = [event.offsetX - this.surface.width / 2, event.offsetY - this.surface.height / 2];
    const gaps = this.shown.slice(0, -2).map((at) => Math.hypot(at[0] - x, at[1] - y));
    const nearest = Math.min(...gaps);
    return nearest <= 14 ? gaps.indexOf(nearest) : null;
  }

  private glide(targets: Point[]): void {
    const now = performance.now();
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const share = still ? 1 : 1 - Math.exp(-Math.max(now - this.paintedAt, 8) / GLIDE_MS);
    this.paintedAt = now;
    this.shown = targets.map(([x, y], index) => {
      const [fromX, fromY] = this.shown[index] ?? [x, y];
      if (Math.hypot(x - fromX, y - fromY) < 0.3) return [x, y];
      this.surface.repaint();
      return [fromX + (x - fromX) * share, fromY + (y - fromY) * share];
    });
  }

  private paint(context: CanvasRenderingContext2D): void {
    const { scene, surface } = this;
    if (!scene) return;
    const edge = Math.max(10, Math.min(surface.width, surface.height) / 2 - MARGIN);
    const size = clamp(34 / Math.sqrt(scene.dots.length + 20), 2, 6);
    const toPixels = ([x, y]: Point): Point => [(x * edge) / this.reach, (-y * edge) / this.reach];
    const places = this.places(scene).map(toPixels);
    this.glide([...spread(places.slice(0, -2), 2 * size + 3), ...places.slice(-2)]);

    context.translate(surface.width / 2, surface.height / 2);
    this.paintRings(context, edge);
    context.strokeStyle = surface.colour("paper");
    scene.dots.forEach((dot, index) => {
      circle(context, this.shown[index], size);
      context.fillStyle = reliabilityColour(dot.reliability);
      context.fill();
      context.stroke();
    });
    for (const { dots, text } of scene.captions ?? []) {
      const [xs, ys] = [0, 1].map((axis) => dots.map((dot) => this.shown[dot][axis]));
      const [x, y] = [xs, ys].map((values) => values.reduce((sum, value) => sum + value) / dots.length);
      // A long arc has room for the words inside it.
      const isHollow = dots.every((_, index) => Math.hypot(xs[index] - x, ys[index] - y) > size + 12);
      this.write(context, text, [x, isHollow ? y : Math.max(...ys)], isHollow ? 0 : size + 12, "ink");
    }
    const lit = this.highlighted.filter((dot) => dot < scene.dots.length);
    for (const index of lit) {
      circle(context, this.shown[index], size + 2);
      context.strokeStyle = surface.colour("accent");
      context.lineWidth = 2;
      context.stroke();
    }
    this.paintVerdict(context, scene, size);
    // Several names would cover each other.
    if (lit.length === 1) this.write(context, scene.dots[lit[0]].name, this.shown[lit[0]], -size - 13, "ink");
  }

  private paintRings(context: CanvasRenderingContext2D, edge: number): void {
    const step = roundStep(this.reach / 5);
    circle(context, [0, 0], edge + 8);
    context.fillStyle = this.surface.colour("wash");
    context.fill();
    context.strokeStyle = this.surface.colour("line");
    context.fillStyle = this.surface.colour("muted");
    context.textAlign = "center";
    for (let error = step; error <= this.reach; error += step) {
      const radius = (error * edge) / this.reach;
      circle(context, [0, 0], radius);
      context.stroke();
      context.fillText(String(Number(error.toPrecision(2))), 0, radius - 3);
    }
    context.strokeStyle = this.surface.colour("muted");
    context.stroke(new Path2D("M-6 0H6M0-6V6"));
  }

  private paintVerdict(context: CanvasRenderingContext2D, scene: Scene, size: number): void {
    const own = scene.dots.length;
    context.strokeStyle = this.surface.colour("ink");
    context.lineWidth = 1.75;
    if (scene.gold !== null) {
      star(context, this.shown[typeof scene.gold === "number" ? scene.gold : own + 1], 10, 5);
      context.fillStyle = this.surface.colour("gold");
      context.lineWidth = 1;
      context.fill();
      context.stroke();
    }
    if (scene.answer === null) return;
    if (typeof scene.answer === "number") circle(context, this.shown[scene.answer], size + 3);
    else star(context, this.shown[own], 8, 4);
    context.stroke();
  }

  /** Writes with a halo, `drop` pixels under a place, and never past the canvas's edge. */
  private write(
    context: CanvasRenderingContext2D,
    text: string,
    [x, y]: Point,
    drop: number,
    colour: string,
  ) {
    const short = text.length > 24 ? `${text.slice(0, 23)}…` : text;
    const across = this.surface.width / 2 - context.measureText(short).width / 2 - 2;
    const down = this.surface.height / 2 - 7;
    const at: Point = [clamp(x, -across, across), clamp(y + drop, -down, down)];
    context.textBaseline = "middle";
    context.lineJoin = "round";
    context.lineWidth = 3;
    context.strokeStyle = this.surface.colour("wash");
    context.strokeText(short, ...at);
    context.fillStyle = this.surface.colour(colour);
    context.fillText(short, ...at);
  }
}

/** What the plot's marks mean. */
export function embeddingLegend(): HTMLElement {
  const entry = (mark: string, text: string) => h("span", {}, h("i", { class: `aw-key-${mark}` }), text);
  return h(
    "div",
    { class: "aw-legend" },
    entry("truth", "estimated truth"),
    entry("answer", "answer"),
    entry("gold", "gold"),
    h("span", {}, "worker: weak", h("i", { class: "aw-ramp" }), "reliable"),
  );
}

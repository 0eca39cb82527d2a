import { h } from "./dom";

/** A canvas that fills its CSS box, stays sharp, and repaints once a frame when asked, resized or re-themed. */
export class Surface {
  readonly canvas: HTMLCanvasElement;
  width = 0;
  height = 0;
  private scheduled = 0;
  private readonly sizes = new ResizeObserver(() => this.repaint());

  constructor(
    label: string,
    private readonly paint: (context: CanvasRenderingContext2D) => void,
  ) {
    this.canvas = h("canvas", { class: "aw-canvas", role: "img", "aria-label": label });
    this.canvas.addEventListener("aw-theme", () => this.repaint());
    this.sizes.observe(this.canvas);
  }

  repaint(): void {
    this.scheduled ||= requestAnimationFrame(() => {
      this.scheduled = 0;
      this.width = this.canvas.clientWidth;
      this.height = this.canvas.clientHeight;
      const context = this.canvas.getContext("2d");
      if (!context || !this.width || !this.height) return;
      const [width, height] = [this.width, this.height].map((side) => Math.round(side * devicePixelRatio));
      if (this.canvas.width !== width || this.canvas.height !== height)
        Object.assign(this.canvas, { width, height });
      context.clearRect(0, 0, width, height);
      context.save();
      context.scale(devicePixelRatio, devicePixelRatio);
      context.font = `11px ${getComputedStyle(this.canvas).fontFamily}`;
      this.paint(context);
      context.restore();
    });
  }

  /** One of theme.css's colours, such as "ink" or "line". */
  colour(name: string): string {
    return getComputedStyle(this.canvas).getPropertyValue(`--aw-${name}`);
  }

  dispose(): void {
    cancelAnimationFrame(this.scheduled);
    this.sizes.disconnect();
  }
}

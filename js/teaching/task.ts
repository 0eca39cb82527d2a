// One task's embedding and the list of its labels, with hover linked between them.
import { reliabilityColour } from "../shared/colours";
import { type Child, fill, h } from "../shared/dom";
import { EmbeddingPlot, type Scene } from "../shared/embedding";

export interface PlacedLabel {
  worker: string;
  standing: number;
  at: [number, number];
}

export class TaskPicture {
  private readonly embedding = new EmbeddingPlot();
  readonly plot = h("div", { class: "aw-t-plot" }, this.embedding.element);
  readonly list = h("ul", { class: "aw-t-labels", tabindex: 0, "aria-label": "The task's labels" });

  constructor() {
    this.embedding.onHover = (dot) => this.light(dot);
  }

  /** `describe` gives what follows the worker's name, and the label itself. */
  show<Label extends PlacedLabel>(
    labels: Label[],
    scene: Omit<Scene, "dots">,
    describe: (label: Label) => [Child, Child],
  ): void {
    const dots = labels.map(({ at, standing, worker }) => ({ at, reliability: standing, name: worker }));
    this.embedding.show({ ...scene, dots });
    const rows = labels.map((label, index) => {
      const [about, content] = describe(label);
      const dot = h("i", { class: "aw-t-dot", style: { background: reliabilityColour(label.standing) } });
      return h(
        "li",
        { onpointerenter: () => this.light(index), onpointerleave: () => this.light(null) },
        h("div", { class: "aw-t-who" }, h("span", {}, dot, label.worker), about),
        h("div", { dir: "auto" }, content),
      );
    });
    fill(this.list, rows);
  }

  dispose(): void {
    this.embedding.dispose();
  }

  private light(label: number | null): void {
    this.embedding.highlight(label === null ? [] : [label]);
    for (const [index, row] of [...this.list.children].entries())
      row.classList.toggle("aw-t-lit", index === label);
  }
}

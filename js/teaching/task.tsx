// One task's embedding and the list of its labels. They share the label that the pointer is on.
import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { reliabilityColour } from "../shared/colours";
import { Embedding } from "../shared/embedding";
import type { Scene } from "../shared/embedding-painter";
import type { PlacedLabel } from "./records";

interface Props<Label> {
  labels: Label[];
  hovered: Signal<number | null>;
}

export function LabelPlot({ labels, hovered, scene }: Props<PlacedLabel> & { scene: Omit<Scene, "dots"> }) {
  const dots = labels.map(({ at, standing, worker }) => ({ at, standing, name: worker }));
  const highlighted = hovered.value === null ? [] : [hovered.value];
  return (
    <div class="aw-t-plot">
      <Embedding
        scene={{ ...scene, dots }}
        highlighted={highlighted}
        onHover={(dot) => (hovered.value = dot)}
      />
    </div>
  );
}

/** `about` gives what follows the worker's name. */
export function LabelList<Label extends PlacedLabel>(
  props: Props<Label> & { about(label: Label, index: number): ComponentChildren },
) {
  const { labels, hovered, about } = props;
  return (
    <ul
      class="aw-t-labels"
      tabIndex={0}
      aria-label="The task's labels"
      onPointerLeave={() => (hovered.value = null)}
    >
      {labels.map((label, index) => (
        <li class={index === hovered.value ? "aw-t-lit" : ""} onPointerEnter={() => (hovered.value = index)}>
          <div class="aw-t-who">
            <span>
              <i class="aw-t-dot" style={{ background: reliabilityColour(label.standing) }} />
              {label.worker}
            </span>
            {about(label, index)}
          </div>
          <div dir="auto">{label.text}</div>
        </li>
      ))}
    </ul>
  );
}

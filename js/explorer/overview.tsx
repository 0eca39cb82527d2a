import { useSignal } from "@preact/signals";
import type { TargetedMouseEvent } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { Canvas } from "../shared/canvas";
import { count, percent } from "../shared/format";
import { OverviewPainter } from "./overview-painter";
import { Heading } from "./parts";
import type { Overview } from "./records";
import type { Props } from "./state";

/** A complete overview of large data is asked for only after the fit has rested this long. */
const REST_MS = 500;

export function OverviewPlot({ state }: Props) {
  const fit = state.fit.value;
  const fetched = useSignal<Overview | null>(null);
  const pointed = useSignal<number | null>(null);
  useLayoutEffect(() => {
    if (fit.overview.complete) return;
    // If this fails, the sample stays, and the caption says that it is one.
    const fetch = async () =>
      (fetched.value = await state.client.request("overview").catch(() => fetched.value));
    const resting = setTimeout(fetch, REST_MS);
    return () => clearTimeout(resting);
  }, [fit]);
  // Once there is a complete overview, samples would only make it flicker.
  const data = fit.overview.complete ? fit.overview : (fetched.value ?? fit.overview);
  const painter = useMemo(() => new OverviewPainter(data), [data]);

  const column = pointed.value;
  const worker = state.hoveredWorker.value ?? state.filtered.value;
  const highlights = { column, task: state.code.value, worker };
  const columnAt = ({ offsetX, currentTarget }: TargetedMouseEvent<HTMLElement>) =>
    painter.columnAt(offsetX, currentTarget.clientWidth);
  const sample = data.complete ? "" : `, ${count(data.tasks.length, "task")} of them shown`;
  const caption =
    column === null
      ? `A column a task, from the least certain${sample}. Click to open.`
      : `Confidence ${percent(data.confidence[column])}, ${count(data.starts[column + 1] - data.starts[column], "label")}. Click to open this task.`;
  return (
    <section class="aw-x-overview">
      <Heading title="All annotations">
        <span class="aw-muted aw-x-cut">{caption}</span>
      </Heading>
      <Canvas
        label="Estimated error of all annotations, by task"
        paint={(surface) => painter.paint(surface, fit.workers.standing, highlights)}
        onClick={(event) => state.select(data.tasks[columnAt(event)])}
        onPointerMove={(event) => (pointed.value = columnAt(event))}
        onPointerLeave={() => (pointed.value = null)}
      />
    </section>
  );
}

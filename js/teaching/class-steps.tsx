// The two halves of an iteration of the class models, for one task and one worker.
import { ConfusionTable } from "../cards/confusion";
import { classColour } from "../shared/colours";
import { percent } from "../shared/format";
import { Heading } from "./parts";
import type { ClassSteps } from "./records";

export function Expectation({ names, items }: ClassSteps) {
  // Most tokens are no entity; grey lets those that are stand out, so the palette's own grey is skipped.
  const colour = (index: number) => (names[index] === "O" ? "var(--aw-line)" : classColour(index % 7));
  const rows = items.map(({ name, votes, probabilities }) => {
    const best = probabilities.indexOf(Math.max(...probabilities));
    const parts = probabilities.map((share, index) => (
      <i
        title={`${names[index]} ${percent(share)}`}
        style={{ width: `${share * 100}%`, background: colour(index) }}
      />
    ));
    return (
      <div>
        <span title={name}>{name}</span>
        <span class="aw-muted" title={votes}>
          {votes}
        </span>
        <span class="aw-t-stack">{parts}</span>
        <output>{`${names[best]} ${percent(probabilities[best])}`}</output>
      </div>
    );
  });
  const likely = [...names.keys()].filter((index) => items.some((item) => item.probabilities[index] > 0.02));
  const legend = likely.map((index) => (
    <span>
      <i class="aw-t-dot" style={{ background: colour(index) }} />
      {names[index]}
    </span>
  ));
  return [
    <div class="aw-t-items" tabIndex={0}>
      {rows}
    </div>,
    <div class="aw-legend">{legend}</div>,
  ];
}

export function Maximisation({ confusion, clusters }: ClassSteps) {
  const rows = clusters.map(({ category, size, description }) => (
    <li>
      <b>{Math.round(size)}</b>
      <span class="aw-muted">{category}</span>
      {description}
    </li>
  ));
  return (
    <div>
      {confusion && <ConfusionTable {...confusion} />}
      {rows.length > 0 && <Heading title="Clusters of mistakes" hint="the largest" />}
      {rows.length > 0 && <ul class="aw-t-clusters">{rows}</ul>}
    </div>
  );
}

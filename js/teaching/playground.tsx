// What follows the playground's sliders: the scores, whom MAS trusts, and one task.
import "./playground.css";
import { type ReadonlySignal, useSignal } from "@preact/signals";
import { reliabilityColour } from "../shared/colours";
import { Button } from "../shared/controls";
import { EmbeddingLegend } from "../shared/embedding";
import { figure } from "../shared/format";
import { Root } from "../shared/root";
import { Bar, Heading } from "./parts";
import type { PlaygroundFrame } from "./records";
import { LabelList, LabelPlot } from "./task";

const METHODS: Record<string, string> = {
  Vote: "the commonest label",
  SAD: "nearest to the task's others",
  BAU: "the worker who agrees most",
  MAS: "weighs both kinds of evidence",
};
const HABITS = { honest: "Honest", colluder: "Colluders", spammer: "Spammers" };

const Scores = ({ frame: { methods, random_pick, best_pick } }: { frame: PlaygroundFrame }) => (
  <section>
    <Heading title="Scores" hint="against the truth, on tasks without gold" />
    {methods.map(({ name, score }) => (
      <div key={name} class="aw-t-score" data-method={name}>
        <span>
          <b>{name}</b>
          <small>{METHODS[name]}</small>
        </span>
        <Bar share={score}>
          {[random_pick, best_pick].map((at) => (
            <b style={{ left: `${at * 100}%` }} />
          ))}
        </Bar>
        <output>{figure(score)}</output>
      </div>
    ))}
    <p class="aw-t-key">
      The lines mark a random pick ({figure(random_pick)}) and the best possible ({figure(best_pick)}).
    </p>
  </section>
);

function Trust({ names, habits, standing }: PlaygroundFrame["workers"]) {
  const rows = Object.entries(HABITS).map(([habit, title]) => {
    const own = [...names.keys()].filter((worker) => habits[worker] === habit);
    const dots = own.map((worker) => {
      const style = { left: `${standing[worker] * 100}%`, background: reliabilityColour(standing[worker]) };
      return <i class="aw-t-dot" title={names[worker]} style={style} />;
    });
    return (
      own.length > 0 && <div class="aw-t-trust">{[`${title} (${own.length})`, <span>{dots}</span>]}</div>
    );
  });
  return (
    <section>
      <Heading title="Whom MAS trusts" hint="it is never told who is who" />
      {rows}
      <div class="aw-t-trust">
        <div />
        <span class="aw-t-key">
          <span>least trusted</span>
          <span>most trusted</span>
        </span>
      </div>
    </section>
  );
}

const about = ({ habit, picked_by, quality }: PlaygroundFrame["labels"][number]) => [
  <span class={habit === "honest" ? "" : "aw-error"}>{habit}</span>,
  picked_by.map((name) => (
    <span class="aw-badge" title={`Picked by ${name}`}>
      {name}
    </span>
  )),
  <span>score {figure(quality)}</span>,
];

export function Playground(props: { frames: ReadonlySignal<PlaygroundFrame>; onTask(task: number): void }) {
  const frame = props.frames.value;
  const { task, n_tasks, labels } = frame;
  const hovered = useSignal<number | null>(null);
  const turn = (step: number) => () => props.onTask((task + step + n_tasks) % n_tasks);
  const answer = labels.findIndex((label) => label.picked_by.includes("MAS"));
  return (
    <Root class="aw-t">
      <p class="aw-t-lesson" role="status">
        {frame.commentary}
      </p>
      <div class="aw-t-columns">
        <Scores frame={frame} />
        <Trust {...frame.workers} />
      </div>
      <div class="aw-t-columns">
        <section>
          <Heading title={`Task ${task + 1} of ${n_tasks}`} hint="as MAS sees it">
            <Button aria-label="Previous task" onClick={turn(-1)}>
              ‹
            </Button>
            <Button aria-label="Next task" onClick={turn(1)}>
              ›
            </Button>
          </Heading>
          <LabelPlot
            labels={labels}
            hovered={hovered}
            scene={{ key: frame.key, answer, gold: frame.truth_at }}
          />
          <EmbeddingLegend answer="MAS's answer" gold="real truth" />
        </section>
        <section>
          <div class="aw-t-source">
            <Heading title="Simulated translations" />
            <p class="aw-muted" lang="es">
              {frame.source}
            </p>
            <p>
              <i class="aw-key-gold" title="The real truth" />
              {frame.truth}
            </p>
          </div>
          <LabelList labels={labels} hovered={hovered} about={about} />
        </section>
      </div>
    </Root>
  );
}

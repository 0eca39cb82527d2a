// A fit, one iteration at a time: the objective, the workers, and one task.
import "./stepper.css";
import { OVERDUE, watched } from "../cards/patience";
import type { Request } from "../shared/client";
import { reliabilityColour } from "../shared/colours";
import { button, type Child, fill, h, svg } from "../shared/dom";
import { embeddingLegend, type Scene } from "../shared/embedding";
import { figure } from "../shared/format";
import { type ClassSteps, expectation, maximisation } from "./class-steps";
import { bar, heading } from "./parts";
import { type PlacedLabel, TaskPicture } from "./task";

export interface Frame {
  step: number;
  /** How many steps have been computed; unless `finished`, more follow. */
  n_steps: number;
  finished: boolean;
  compiles_next: boolean;
  title: string;
  lesson: string;
  changes: string;
  losses: number[];
  /** How many of the losses this step has reached. */
  n_losses: number;
  /** `now` and `before` are the skill on a scale from 0 to 1. */
  workers: { code: number; name: string; skill: number; now: number; before: number; standing: number }[];
  n_workers: number;
  worker: number;
  tasks: [number, string][];
  task: number;
  source: string;
  /** Models of distances send the one, models of classes the other. */
  embedding?: Pick<Scene, "answer" | "gold"> & { labels: (PlacedLabel & { text: string; error: number })[] };
  classes?: ClassSteps;
}

const PLAY_MS = 600;

function curve({ losses, n_losses }: Frame): Child {
  if (!losses.length) return h("p", { class: "aw-muted" }, "This stage reports no objective.");
  const [low, high] = [Math.min(...losses), Math.max(...losses)];
  const places = losses.map((loss, at) => ({
    x: `${2 + (96 * at) / Math.max(losses.length - 1, 1)}%`,
    y: `${92 - (84 * (loss - low)) / (high - low || 1)}%`,
  }));
  const lines = places.slice(1).map(({ x, y }, at) =>
    svg("line", {
      x1: places[at].x,
      y1: places[at].y,
      x2: x,
      y2: y,
      class: at + 1 < n_losses ? "aw-t-done" : null,
    }),
  );
  const now = places[n_losses - 1];
  return svg(
    "svg",
    { class: "aw-t-curve", role: "img", "aria-label": "The objective at each iteration" },
    lines,
    now && svg("circle", { cx: now.x, cy: now.y, r: 4.5 }),
  );
}

function skills({ workers }: Frame): HTMLElement {
  const rows = workers.map(({ name, skill, now, before, standing }) =>
    h(
      "div",
      {},
      h("span", { title: name }, name),
      bar(now, reliabilityColour(standing), h("b", { style: { left: `${before * 100}%` } })),
      h("output", {}, figure(skill)),
    ),
  );
  return h("div", { class: "aw-t-skills" }, rows);
}

function setOptions(select: HTMLSelectElement, options: [number, string][], chosen: number): void {
  if (select.length !== options.length) {
    fill(
      select,
      options.map(([value, name]) => h("option", { value }, name)),
    );
  }
  select.value = String(chosen);
}

export function mountStepper(root: HTMLElement, plainRequest: Request) {
  const request = watched(
    plainRequest,
    (overdue) => overdue && !frame.compiles_next && fill(lesson, OVERDUE),
  );
  let frame: Frame;
  /** The step last asked for, so that quick presses add up. */
  let wanted = 0;
  let asking = 0;
  let playing: symbol | null = null;
  const picture = new TaskPicture();
  const lesson = h("p", { class: "aw-t-lesson", role: "status" });
  const [objective, workers] = [h("section"), h("section")];
  const [left, right, title] = [h("div"), h("div"), h("b")];
  const [topic, hint] = [h("span"), h("span")];
  const chooser = (name: string) =>
    h("select", {
      class: "aw-input",
      "aria-label": name,
      onchange: (event) => ask({ [name.toLowerCase()]: Number((event.target as HTMLSelectElement).value) }),
    });
  const [taskList, workerList] = [chooser("Task"), chooser("Worker")];
  const workerHeading = heading("M-step", "what this worker does", workerList);
  const slider = h("input", {
    type: "range",
    min: 0,
    "aria-label": "Step",
    oninput: () => go(slider.valueAsNumber),
  });
  const back = button("‹ Back", () => go(wanted - 1));
  const next = button("Next ›", () => go(wanted + 1), { class: "aw-button aw-primary" });
  const play = button("Play", () => (playing ? pause() : run()));
  const isLast = () => frame.finished && frame.step === frame.n_steps - 1;

  async function ask(change: object): Promise<void> {
    asking++;
    root.setAttribute("aria-busy", "true");
    await request("show", change).catch((error: Error) => {
      pause();
      fill(lesson, h("span", { class: "aw-error" }, error.message));
    });
    if (--asking) return;
    root.removeAttribute("aria-busy");
    wanted = frame.step;
  }

  function go(step: number): Promise<void> {
    wanted = Math.max(0, frame.finished ? Math.min(step, frame.n_steps - 1) : step);
    return ask({ step: wanted });
  }

  function pause(): void {
    playing = null;
    fill(play, "Play");
  }

  async function run(): Promise<void> {
    const turn = Symbol();
    playing = turn;
    fill(play, "Pause");
    for (let step = isLast() ? 0 : wanted + 1; playing === turn; step = wanted + 1) {
      await Promise.all([go(step), new Promise((resume) => setTimeout(resume, PLAY_MS))]);
      if (isLast() && playing === turn) pause();
    }
  }

  fill(
    root,
    h("div", { class: "aw-t-controls" }, back, next, play, slider, title),
    lesson,
    h("div", { class: "aw-t-columns" }, objective, workers),
    h(
      "div",
      { class: "aw-t-columns" },
      h("section", {}, heading(topic, hint, taskList), left),
      h("section", {}, workerHeading, right),
    ),
  );

  function showTask({ embedding, classes, source, task }: Frame): void {
    workerHeading.hidden = !classes;
    fill(topic, classes ? "E-step" : "Embedding");
    fill(hint, classes ? "from the votes to the likely truth" : "one task's labels around its truth");
    if (classes) {
      fill(left, source && h("p", { class: "aw-muted" }, source), expectation(classes));
      fill(right, maximisation(classes));
    }
    if (!embedding) return;
    if (!picture.plot.parentNode) fill(left, picture.plot, embeddingLegend());
    fill(right, heading("Labels", null), h("p", { class: "aw-muted" }, source), picture.list);
    picture.show(embedding.labels, { ...embedding, key: task }, (label) => [
      [
        label === embedding.labels[embedding.answer as number] && h("span", { class: "aw-badge" }, "answer"),
        h("span", {}, `error ${figure(label.error)}`),
      ],
      label.text,
    ]);
  }

  return {
    show(shown: Frame): void {
      frame = shown;
      slider.max = String(frame.n_steps - 1);
      if (asking <= 1) {
        wanted = frame.step;
        slider.value = String(wanted);
      }
      back.setAttribute("aria-disabled", String(frame.step === 0));
      next.setAttribute("aria-disabled", String(isLast()));
      fill(title, frame.title);
      fill(lesson, frame.lesson, " ", h("b", {}, frame.changes));
      const loss = frame.losses[frame.n_losses - 1];
      fill(
        objective,
        heading("Objective", [
          loss && `${loss.toPrecision(6)}; `,
          `${frame.classes ? "higher" : "lower"} is better`,
        ]),
        curve(frame),
      );
      const some = frame.workers.length < frame.n_workers ? `the ${frame.workers.length} busiest; ` : "";
      fill(workers, heading("Worker skill", `${some}a line marks the step before`), skills(frame));
      setOptions(taskList, frame.tasks, frame.task);
      const names = frame.workers.map(({ code, name }): [number, string] => [code, name]);
      setOptions(workerList, names, frame.worker);
      showTask(frame);
    },
    dispose(): void {
      pause();
      picture.dispose();
    },
  };
}

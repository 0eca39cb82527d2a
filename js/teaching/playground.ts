// What follows the playground's sliders: the scores, whom MAS trusts, and one task.
import "./playground.css";
import { reliabilityColour } from "../shared/colours";
import { button, fill, h } from "../shared/dom";
import { embeddingLegend } from "../shared/embedding";
import { figure } from "../shared/format";
import { bar, heading } from "./parts";
import { type PlacedLabel, TaskPicture } from "./task";

export interface Frame {
  commentary: string;
  methods: { name: string; score: number }[];
  random_pick: number;
  best_pick: number;
  workers: { names: string[]; habits: string[]; standing: Float32Array };
  key: string;
  task: number;
  n_tasks: number;
  source: string;
  truth: string;
  truth_at: [number, number];
  labels: (PlacedLabel & { habit: string; text: string; quality: number; picked_by: string[] })[];
}

const METHODS: Record<string, string> = {
  Vote: "the commonest label",
  SAD: "nearest to the task's others",
  BAU: "the worker who agrees most",
  MAS: "weighs both kinds of evidence",
};
const HABITS = { honest: "Honest", colluder: "Colluders", spammer: "Spammers" };

function scores({ methods, random_pick, best_pick }: Frame): HTMLElement[] {
  const ticks = () => [random_pick, best_pick].map((at) => h("b", { style: { left: `${at * 100}%` } }));
  const rows = methods.map(({ name, score }) =>
    h(
      "div",
      { class: "aw-t-score", "data-method": name },
      h("span", {}, h("b", {}, name), h("small", {}, METHODS[name])),
      bar(score, undefined, ticks()),
      h("output", {}, figure(score)),
    ),
  );
  const key = `The lines mark a random pick (${figure(random_pick)}) and the best possible (${figure(best_pick)}).`;
  return [
    heading("Scores", "against the truth, on tasks without gold"),
    ...rows,
    h("p", { class: "aw-t-key" }, key),
  ];
}

function trust({ workers: { names, habits, standing } }: Frame): HTMLElement[] {
  const rows = Object.entries(HABITS)
    .filter(([habit]) => habits.includes(habit))
    .map(([habit, title]) => {
      const own = [...names.keys()].filter((worker) => habits[worker] === habit);
      const dots = own.map((worker) =>
        h("i", {
          class: "aw-t-dot",
          title: names[worker],
          style: { left: `${standing[worker] * 100}%`, background: reliabilityColour(standing[worker]) },
        }),
      );
      return h("div", { class: "aw-t-trust" }, `${title} (${own.length})`, h("span", {}, dots));
    });
  const ends = h(
    "span",
    { class: "aw-t-key" },
    h("span", {}, "least trusted"),
    h("span", {}, "most trusted"),
  );
  return [
    heading("Whom MAS trusts", "it is never told who is who"),
    ...rows,
    h("div", { class: "aw-t-trust" }, h("div"), ends),
  ];
}

export function mountPlayground(root: HTMLElement, chooseTask: (task: number) => void) {
  let shown: Frame;
  const picture = new TaskPicture();
  const lesson = h("p", { class: "aw-t-lesson", role: "status" });
  const [scored, trusted, source] = [h("section"), h("section"), h("div", { class: "aw-t-source" })];
  const title = h("span");
  const turn = (step: number) => chooseTask((shown.task + step + shown.n_tasks) % shown.n_tasks);
  const legend = embeddingLegend();
  fill(legend.children[1], legend.children[1].firstChild, "MAS's answer");
  fill(legend.children[2], legend.children[2].firstChild, "real truth");
  const turning = [
    button("‹", () => turn(-1), { "aria-label": "Previous task" }),
    button("›", () => turn(1), { "aria-label": "Next task" }),
  ];
  fill(
    root,
    lesson,
    h("div", { class: "aw-t-columns" }, scored, trusted),
    h(
      "div",
      { class: "aw-t-columns" },
      h("section", {}, heading(title, "as MAS sees it", turning), picture.plot, legend),
      h("section", {}, source, picture.list),
    ),
  );
  return {
    show(frame: Frame): void {
      shown = frame;
      fill(lesson, frame.commentary);
      fill(scored, scores(frame));
      fill(trusted, trust(frame));
      fill(title, `Task ${frame.task + 1} of ${frame.n_tasks}`);
      fill(
        source,
        heading("Simulated translations", null),
        h("p", { class: "aw-muted", lang: "es" }, frame.source),
        h("p", {}, h("i", { class: "aw-key-gold", title: "The real truth" }), frame.truth),
      );
      const answer = frame.labels.findIndex((label) => label.picked_by.includes("MAS"));
      picture.show(frame.labels, { key: frame.key, answer, gold: frame.truth_at }, (label) => [
        [
          h("span", { class: label.habit === "honest" ? null : "aw-error" }, label.habit),
          label.picked_by.map((name) => h("span", { class: "aw-badge", title: `Picked by ${name}` }, name)),
          h("span", {}, `score ${figure(label.quality)}`),
        ],
        label.text,
      ]);
    },
    dispose: () => picture.dispose(),
  };
}

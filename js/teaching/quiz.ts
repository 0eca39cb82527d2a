// The quiz runs in the page alone, so it can be taken in a saved notebook too.
import "./quiz.css";
import { type Context, featureChips, inContext } from "../cards/context";
import { button, type Child, fill, h } from "../shared/dom";
import { count } from "../shared/format";
import { bar, heading } from "./parts";

type View = "list" | "cluster";
/** The side chosen, or null for "I can't tell". */
export type Answer = number | null;

interface Group {
  size?: number;
  features?: string[];
  examples: Context[];
}

interface Round {
  worker: string;
  view: View;
  correct: Group[];
  wrong: Group[];
  questions: { pair: Context[]; wrong: number }[];
}

export interface Quiz {
  rounds: Round[];
  unit: string;
  published: Record<View, number>;
}

const VIEWS: View[] = ["list", "cluster"];

function study(title: string, mark: string, groups: Group[], unit: string): HTMLElement {
  const group = ({ size, features = [], examples }: Group) =>
    h(
      "div",
      { class: "aw-t-group" },
      size !== undefined &&
        h("header", {}, h("b", {}, count(size, unit === "token" ? "word" : "task")), featureChips(features)),
      h(
        "ul",
        {},
        examples.map((example) => h("li", {}, inContext(example, unit))),
      ),
    );
  return h("section", { "data-mark": mark }, heading(title, null), groups.map(group));
}

function scoreBars({ rounds, published }: Quiz, answers: Answer[]): Child {
  const asked = rounds.flatMap(({ view, questions }) => questions.map(({ wrong }) => ({ view, wrong })));
  const row = (name: string, share: number, colour?: string) =>
    h(
      "div",
      { class: "aw-t-result" },
      h("span", {}, name),
      bar(share, colour, h("b")),
      h("output", {}, `${(share * 100).toFixed(1)}%`),
    );
  return VIEWS.map((view) => {
    const own = answers.flatMap((side, at) => (asked[at].view === view ? [side === asked[at].wrong] : []));
    const right = own.filter(Boolean).length;
    return [
      own.length > 0 && row(`You, ${view} view (${right} of ${own.length})`, right / own.length),
      row(`The paper, ${view} view`, published[view], "rgb(158 163 174)"),
    ];
  });
}

function outcomes({ questions }: Round, answers: Answer[]): HTMLElement {
  const rows = questions.map(({ pair, wrong }, at) => {
    const verdict = answers[at] === wrong ? "✓ Right" : answers[at] === null ? "– Passed" : "✗ Missed";
    return h(
      "li",
      {},
      h("b", { class: answers[at] === wrong ? null : "aw-error" }, verdict),
      h("span", {}, "They got ", h("b", {}, pair[wrong].word), ` wrong, and ${pair[1 - wrong].word} right.`),
    );
  });
  return h("ol", { class: "aw-t-outcomes" }, rows);
}

export function mountQuiz(root: HTMLElement, quiz: Quiz, record: (answers: Answer[]) => void) {
  const { rounds, unit } = quiz;
  const startOf = (round: number) =>
    rounds.slice(0, round).reduce((sum, each) => sum + each.questions.length, 0);
  let answers: Answer[] = [];
  let current = 0;

  function question(round: Round, number: number): Child {
    const answer = (side: Answer) => record([...answers, side]);
    const option = (context: Context, side: number) =>
      button([h("b", {}, "AB"[side]), inContext(context, unit)], () => answer(side), {
        class: "aw-button aw-t-option",
      });
    return h(
      "div",
      { class: "aw-t-question" },
      heading("Which one did they get wrong?", `Question ${number + 1} of ${round.questions.length}`),
      h(
        "div",
        {},
        round.questions[number].pair.map(option),
        button("I can't tell", () => answer(null)),
      ),
    );
  }

  function results(round: Round, own: Answer[]): Child {
    const right = round.questions.filter(({ wrong }, at) => own[at] === wrong).length;
    const next = rounds[current + 1];
    const proceed = () => {
      current++;
      draw();
    };
    const note = "The line marks guessing. “I can't tell” counts as wrong, and five answers are mostly luck.";
    return h(
      "div",
      { class: "aw-t-columns aw-t-results" },
      h("section", {}, heading(`${right} of ${own.length} right`, null), outcomes(round, own)),
      h(
        "section",
        {},
        heading("Beside the paper's 111 people", null),
        scoreBars(quiz, answers),
        h("p", { class: "aw-muted" }, note),
        next
          ? button(`Next worker, in the ${next.view} view`, proceed, { class: "aw-button aw-primary" })
          : h("p", {}, "That was the last worker."),
      ),
    );
  }

  function draw(): void {
    const round = rounds[current];
    const own = answers.slice(startOf(current), startOf(current + 1));
    const hadFocus = root.matches(":focus-within");
    const things = unit === "token" ? "words" : "tasks";
    const task = h(
      "div",
      { class: "aw-t-task", tabindex: -1 },
      own.length < round.questions.length ? question(round, own.length) : results(round, own),
    );
    fill(
      root,
      h(
        "p",
        { class: "aw-t-lesson" },
        h("b", {}, `Worker ${round.worker}, ${round.view} view. `),
        `Study the ${things} that they labelled correctly and wrongly, then predict their other mistakes.`,
      ),
      h(
        "div",
        { class: "aw-t-columns" },
        study("Labelled correctly", "correct", round.correct, unit),
        study("Labelled wrongly", "wrong", round.wrong, unit),
      ),
      task,
    );
    if (hadFocus) task.focus({ preventScroll: true });
  }

  root.addEventListener("keydown", (event) => {
    const option = "abc".indexOf(event.key);
    if (option < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    root.querySelectorAll<HTMLElement>(".aw-t-question button")[option]?.click();
  });
  return {
    show(given: Answer[]): void {
      answers = given;
      while (answers.length > startOf(current + 1)) current++;
      draw();
    },
  };
}

// One label in its context, with the buttons that turn it into gold.
import { button, type Child, h } from "../shared/dom";
import { percent } from "../shared/format";
import { inContext } from "./context";
import type { Desk } from "./desk";
import type { Example } from "./records";

const MOST_CLASS_BUTTONS = 9;

function labels(example: Example, withWorker: boolean): HTMLElement {
  const { given, inferred, is_gold, is_mistake } = example;
  return h(
    "span",
    { class: "aw-c-labels" },
    withWorker ? `${example.worker} gave ` : "gave ",
    h("b", { class: is_mistake ? "aw-error" : null }, given),
    is_mistake && [is_gold ? ", gold is " : ", likely ", h("b", {}, inferred)],
    !is_gold && ` (${percent(Math.min(example.confidence, 0.99))})`,
  );
}

function chooser(example: Example, desk: Desk, key: string): HTMLElement {
  const others = desk.overview.classes.filter((name) => name !== example.given && name !== example.inferred);
  const classes = example.is_mistake ? [example.inferred, ...others] : others;
  const choose = (label: string) => desk.decide("mark", example, { right: false, label });
  const cancel = () => {
    desk.choosing = null;
    desk.redraw(`${key} wrong`);
  };
  let choices: Child = classes.map((name, index) =>
    button(name, () => choose(name), {
      class: `aw-button ${name === example.inferred ? "aw-primary" : ""}`,
      "data-key": `${key} class ${index}`,
    }),
  );
  if (classes.length > MOST_CLASS_BUTTONS) {
    const options = classes.map((name) => h("option", { value: name }, name));
    const list = h(
      "select",
      { class: "aw-input", "data-key": `${key} class 0`, "aria-label": "Class" },
      options,
    );
    choices = [list, button("Mark", () => choose(list.value))];
  }
  return h(
    "div",
    {
      class: "aw-c-chooser",
      role: "group",
      "aria-label": "The true class",
      onkeydown: (event) => event.key === "Escape" && cancel(),
    },
    "It should be",
    choices,
    button("Cancel", cancel, { class: "aw-button aw-quiet" }),
  );
}

function verdict(example: Example, desk: Desk, key: string): Child {
  if (desk.pending.has(example.id)) {
    return h("span", { class: "aw-badge aw-c-gold", tabindex: -1, "data-key": `${key} busy` }, "refitting…");
  }
  const gold = example.is_gold && [
    desk.overview.unsaved.includes(example.task_code)
      ? h("span", { class: "aw-badge aw-c-warning" }, "not saved")
      : h("span", { class: "aw-badge aw-c-gold" }, "★ gold"),
    button("Unmark", () => desk.decide("unmark", example), {
      class: "aw-button aw-quiet",
      "data-key": `${key} unmark`,
    }),
  ];
  // Where a mark on another word made this one gold, it must stay open to correction.
  if (gold && !desk.overview.marks_whole_task) return gold;
  const wrong = () => {
    if (desk.overview.classes.length <= 2) return desk.decide("mark", example, { right: false });
    desk.choosing = example.id;
    desk.redraw(`${key} class 0`);
  };
  const named = (word: string) => ({
    "data-key": `${key} ${word}`,
    "aria-label": `The worker was ${word}`,
    title: `The worker was ${word}: mark that as gold`,
  });
  return [
    gold,
    button("Right", () => desk.decide("mark", example, { right: true }), named("right")),
    button("Wrong", wrong, named("wrong")),
  ];
}

export function exampleRow(example: Example, desk: Desk, cluster: string, withWorker: boolean): HTMLElement {
  const key = `${cluster} ${example.id}`;
  const { openTask } = desk.backend;
  return h(
    "li",
    { class: "aw-c-example", "data-example": example.id, "data-keys": key },
    h(
      "div",
      { class: "aw-c-seen" },
      example.task === example.word && "Task ",
      inContext(example, desk.overview.unit),
      h(
        "span",
        { class: "aw-c-about" },
        labels(example, withWorker),
        openTask
          ? button(example.task, () => openTask(example.task_code), {
              class: "aw-c-link",
              title: "Open this task",
            })
          : example.task !== example.word && h("span", {}, example.task),
      ),
    ),
    h("div", { class: "aw-c-verdict" }, verdict(example, desk, key)),
    desk.choosing === example.id && chooser(example, desk, key),
  );
}

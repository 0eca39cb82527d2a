// The two halves of an iteration of the class models, for one task and one worker.
import { confusionTable } from "../cards/confusion";
import type { Confusion } from "../cards/records";
import { classColour } from "../shared/colours";
import { type Child, h } from "../shared/dom";
import { percent } from "../shared/format";
import { heading } from "./parts";

export interface ClassSteps {
  names: string[];
  /** The task itself, or each of its tokens, with the probability of each class. */
  items: { name: string; votes: string; probabilities: number[] }[];
  confusion: Confusion | null;
  clusters: { category: string; size: number; description: string }[];
}

export function expectation({ names, items }: ClassSteps): Child {
  // Most tokens are no entity; grey lets those that are stand out, so the palette's own grey is skipped.
  const colour = (index: number) => (names[index] === "O" ? "var(--aw-line)" : classColour(index % 7));
  const rows = items.map(({ name, votes, probabilities }) => {
    const best = probabilities.indexOf(Math.max(...probabilities));
    const parts = probabilities.map((share, index) =>
      h("i", {
        title: `${names[index]} ${percent(share)}`,
        style: { width: `${share * 100}%`, background: colour(index) },
      }),
    );
    return h(
      "div",
      {},
      h("span", { title: name }, name),
      h("span", { class: "aw-muted", title: votes }, votes),
      h("span", { class: "aw-t-stack" }, parts),
      h("output", {}, `${names[best]} ${percent(probabilities[best])}`),
    );
  });
  const likely = [...names.keys()].filter((index) => items.some((item) => item.probabilities[index] > 0.02));
  const key = likely.map((index) =>
    h("span", {}, h("i", { class: "aw-t-dot", style: { background: colour(index) } }), names[index]),
  );
  return [h("div", { class: "aw-t-items", tabindex: 0 }, rows), h("div", { class: "aw-legend" }, key)];
}

export function maximisation({ confusion, clusters }: ClassSteps): Child {
  const rows = clusters.map(({ category, size, description }) =>
    h("li", {}, h("b", {}, Math.round(size)), h("span", { class: "aw-muted" }, category), description),
  );
  return [
    confusion && confusionTable(confusion),
    rows.length > 0 && [
      heading("Clusters of mistakes", "the largest"),
      h("ul", { class: "aw-t-clusters" }, rows),
    ],
  ];
}

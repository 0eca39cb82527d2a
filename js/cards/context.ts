import "./context.css";
import { h } from "../shared/dom";

export interface Context {
  before: string;
  word: string;
  after: string;
}

/** A word in its sentence, or a task's whole text. */
export function inContext({ before, word, after }: Context, unit: string): HTMLElement {
  const subject = unit === "token" ? h("mark", {}, word) : word;
  return h("span", { class: "aw-c-context", dir: "auto" }, before, subject, after);
}

export function featureChips(features: string[]): HTMLElement {
  return h(
    "div",
    { class: "aw-c-features" },
    features.map((feature) => h("span", {}, feature)),
  );
}

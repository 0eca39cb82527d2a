import "./context.css";
import { h } from "../shared/dom";
import type { Example } from "./records";

/** A word in its sentence, or a task's whole text. */
export function inContext({ before, word, after }: Example, unit: string): HTMLElement {
  const subject = unit === "token" ? h("mark", {}, word) : word;
  return h("span", { class: "aw-c-context", dir: "auto" }, before, subject, after);
}

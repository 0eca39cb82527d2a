// Whether a typed tree is still a tree of the task's sentence.
import { diff } from "./diff";
import { least } from "./drag";
import type { Setting } from "./renderer";
import { indented, type Tree } from "./tree-layout";

const MOST_TOLD = 3;
const LONGEST_QUOTE = 40;

/** The words of bracket notation, with a space between them. */
function wordsOf(brackets: string): string {
  return (brackets.replace(/\(\s*[^\s()]*/g, " ").match(/[^\s()]+/g) ?? []).join(" ");
}

/** What counts as the task's words. A text is often split otherwise than parsers split it, so theirs count too. */
export function sentences({ tokens, text, labels }: Setting<Tree>): string[] {
  const given = (tokens ?? text?.match(/\S+/g))?.join(" ");
  const parsed = labels.map((tree) => wordsOf(indented(tree)));
  if (given && parsed.includes(given)) return [given];
  const commonest = least(parsed, (words) => -parsed.filter((other) => other === words).length);
  return [commonest, given].filter((words) => words !== undefined);
}

function quote(words: string): string {
  const characters = [...words.trim()];
  return `“${characters.slice(0, LONGEST_QUOTE).join("")}${characters.length > LONGEST_QUOTE ? "…" : ""}”`;
}

/** Which words differ from the task's, if any do. */
export function wordsDoubt(brackets: string, right: string[]): string | undefined {
  const words = wordsOf(brackets);
  if (!right.length || right.includes(words)) return;
  const runs = diff(`${right[0]} `, `${words} `, /\S+\s*/g);
  const told = runs.flatMap(({ change, text }, at) => {
    if (change === "same" || (change === "removed" && runs[at + 1]?.change === "added")) return [];
    if (change === "removed") return `${quote(text)} is missing`;
    const before = runs[at - 1];
    return before?.change === "removed"
      ? `${quote(text)} for ${quote(before.text)}`
      : `${quote(text)} is extra`;
  });
  const rest = told.length > MOST_TOLD ? `, and ${told.length - MOST_TOLD} more` : "";
  return `The words differ from the task's: ${told.slice(0, MOST_TOLD).join(", ")}${rest}.`;
}

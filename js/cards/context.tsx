import "./context.css";
import { theirMark } from "../status/question";
import type { Conflict, Example } from "./records";

export type Context = Pick<Example, "before" | "word" | "after">;

/** A word in its sentence, or a task's whole text. */
export const InContext = ({ context: { before, word, after }, unit }: { context: Context; unit: string }) => (
  <span class="aw-c-context" dir="auto">
    {before}
    {unit === "token" ? <mark>{word}</mark> : word}
    {after}
  </span>
);

export function aboutTheirMark(mark: Conflict, example: Example, unit: string, unmarks: boolean) {
  const drawn = [
    <InContext context={example} unit={unit} />,
    mark.label !== null && (
      <span>
        Their gold: <b>{mark.label}</b>
      </span>
    ),
  ];
  return theirMark(mark, `${unit === "token" ? "this word of " : ""}task ${example.task}`, drawn, unmarks);
}

export const FeatureChips = ({ features }: { features: string[] }) => (
  <div class="aw-c-features">
    {features.map((feature) => (
      <span>{feature}</span>
    ))}
  </div>
);

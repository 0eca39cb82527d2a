import "./context.css";
import type { Example } from "./records";

export type Context = Pick<Example, "before" | "word" | "after">;

/** A word in its sentence, or a task's whole text. */
export const InContext = ({ context: { before, word, after }, unit }: { context: Context; unit: string }) => (
  <span class="aw-c-context" dir="auto">
    {before}
    {unit === "token" ? <mark>{word}</mark> : word}
    {after}
  </span>
);

export const FeatureChips = ({ features }: { features: string[] }) => (
  <div class="aw-c-features">
    {features.map((feature) => (
      <span>{feature}</span>
    ))}
  </div>
);

// Small pieces that several renderers use.
import { classColour } from "../shared/colours";
import type { Name } from "./renderer";

/** Python's spelling, which is the one in the user's own tables. */
export function spell(name: Name): string {
  return typeof name === "boolean" ? (name ? "True" : "False") : String(name);
}

export function tint(name: Name | undefined, vocabulary: Name[]): Record<string, string> {
  return { "--aw-tint": classColour(name === undefined ? 0 : vocabulary.indexOf(name)) };
}

export const Chip = ({
  name,
  vocabulary,
  state = "",
}: {
  name: Name;
  vocabulary: Name[];
  state?: string;
}) => (
  <span class={`aw-k-chip ${state}`} style={tint(name, vocabulary)}>
    {spell(name)}
  </span>
);

export const Nothing = ({ of }: { of: string }) => <i class="aw-muted">no {of}</i>;

/** What the drawings' gold bar stands for. */
export const GoldKey = () => (
  <span class="aw-k-gold-key">
    <span class="aw-k-gold">Gold bar</span>: this part of the answer is gold; the rest is the model's.
  </span>
);

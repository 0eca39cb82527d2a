// What the spans renderer and its editor share.
import { h } from "../shared/dom";
import type { Name, Setting } from "./kind";
import { tint } from "./parts";

/** Offsets count code points, as Python does, so texts are handled as arrays of them. */
export type Span = [start: number, end: number, type?: Name];

const LONGEST_EXCERPT = 90;

export function extent({ text, labels, answer }: Setting<Span[]>): number {
  const lastEnd = [answer, ...labels].flat().reduce((most, [, end]) => Math.max(most, end), 1);
  return text ? [...text].length : lastEnd;
}

/** Where the spans lie along the text, over the answer's. */
export function strip(label: Span[], setting: Setting<Span[]>): HTMLElement {
  const scale = 100 / extent(setting);
  const bar = (tag: "b" | "i", [start, end, type]: Span) =>
    h(tag, {
      style: {
        left: `${start * scale}%`,
        width: `${(end - start) * scale}%`,
        ...tint(type, setting.vocabulary),
      },
    });
  return h(
    "div",
    { class: "aw-k-strip" },
    setting.answer.map((span) => bar("b", span)),
    label.map((span) => bar("i", span)),
  );
}

export function excerpt([start, end]: Span, characters: string[]): string {
  if (!characters.length) return `${start}–${end}`;
  if (end - start <= LONGEST_EXCERPT) return characters.slice(start, end).join("");
  const half = LONGEST_EXCERPT / 2;
  return [...characters.slice(start, start + half), " … ", ...characters.slice(end - half, end)].join("");
}

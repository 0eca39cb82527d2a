// Where the words of a text lie on the screen. The text is one node, however long it is.
import { createRef } from "preact";
import { clamp } from "../shared/format";
import { gap, least } from "./drag";

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
/** A run of letters and digits, a flag, or one other character with all that is joined to it. */
const WORDS = new RegExp(
  String.raw`(?:(?!${UNSPACED})[\p{L}\p{N}]\p{M}*)+|\p{RI}{2}|\S(?:[\p{M}\p{EMod}\u{E0020}-\u{E007F}]|\u200d\S)*`,
  "gu",
);
const LETTER = /[\p{L}\p{N}]/u;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
/** How many pixels a drag may stray into a word without taking it. */
const STRAY = 4;

export type Stretch = [start: number, end: number];

/** A place of the pointer: in or beside a word, so many pixels from where it starts. */
export interface Place {
  word: number;
  along: number;
  /** The first word of a stretch that starts here, and the last of one that ends here. */
  first: number;
  last: number;
}

/** Offsets count code points, as Python does; the browser's count UTF-16 units. */
export class TextLayout {
  readonly characters: string[];
  readonly words: Stretch[];
  /** To be cleared when the text is laid out again. */
  readonly measured = new Map<string, DOMRect[]>();
  private readonly units = [0];
  readonly element = createRef<HTMLDivElement>();

  constructor(text: string) {
    this.characters = [...text];
    for (const [at, character] of this.characters.entries())
      this.units.push(this.units[at] + character.length);
    let offset = 0;
    const offsetOf = (unit: number) => {
      while (this.units[offset] < unit) offset++;
      return offset;
    };
    this.words = [...text.matchAll(WORDS)].map((word) => [
      offsetOf(word.index),
      offsetOf(word.index + word[0].length),
    ]);
  }

  runsLeftwards(offset: number): boolean {
    const character = this.characters[offset];
    if (LETTER.test(character)) return RIGHT_TO_LEFT.test(character);
    return getComputedStyle(this.element.current as Element).direction === "rtl";
  }

  /** One rectangle for each line of a stretch, from the text's own corner. */
  lines([start, end]: Stretch): DOMRect[] {
    const [element, key] = [this.element.current, `${start} ${end}`];
    if (element && !this.measured.has(key)) {
      const [range, { x, y }] = [new Range(), element.getBoundingClientRect()];
      range.setStart(element.firstChild as Text, this.units[start]);
      range.setEnd(element.firstChild as Text, this.units[end]);
      const lines = [...range.getClientRects()];
      const drawn = lines.filter((line) => line.width > 0 || lines.length === 1);
      this.measured.set(
        key,
        drawn.map((line) => new DOMRect(line.x - x, line.y - y, line.width, line.height)),
      );
    }
    return this.measured.get(key) ?? [];
  }

  /** By the nearest word of the nearest line. The text must have a word. */
  placeAt(clientX: number, clientY: number): Place {
    const corner = (this.element.current as Element).getBoundingClientRect();
    const [x, y] = [clientX - corner.x, clientY - corner.y];
    const box = (word: number) =>
      least(this.lines(this.words[word]), (line) => gap(y, line.top, line.bottom)) ?? new DOMRect();
    let [low, high] = [0, this.words.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (box(middle).bottom < y) low = middle + 1;
      else high = middle;
    }
    const onLine = least([low, Math.max(low - 1, 0)], (at) => gap(y, box(at).top, box(at).bottom)) ?? low;
    const level = clamp(y, box(onLine).top + STRAY, box(onLine).bottom - STRAY);
    const line = [onLine];
    for (const step of [-1, 1])
      for (let at = onLine + step; this.words[at] && !gap(level, box(at).top, box(at).bottom); at += step)
        line.push(at);
    const word = least(line, (at) => gap(x, box(at).left, box(at).right)) ?? onLine;
    const [{ left, right, width }, [start]] = [box(word), this.words[word]];
    const along = this.runsLeftwards(start) ? right - x : x - left;
    // A comma is narrower than a hand is steady, so it is taken only when nearly all of it is crossed.
    const enough = Math.min(STRAY, width * (LETTER.test(this.characters[start]) ? 0.4 : 0.9));
    return { word, along, first: word + Number(width - along < enough), last: word - Number(along < enough) };
  }

  /** The words that a drag covers, whichever way it ran. */
  between(...places: [Place, Place]): Stretch | null {
    const [from, to] = places.sort((a, b) => a.word - b.word || a.along - b.along);
    const isStill = from.word === to.word && to.along - from.along < STRAY;
    return isStill || from.first > to.last ? null : [this.words[from.first][0], this.words[to.last][1]];
  }

  /** A stretch with its start (0) or its end (1) at a place. It stops short of the other. */
  resized([start, end]: Stretch, side: number, { first, last }: Place): Stretch {
    const { words } = this;
    if (side)
      return [
        start,
        words[
          Math.max(
            last,
            words.findIndex((word) => word[1] > start),
          )
        ]?.[1] ?? end,
      ];
    return [
      words[
        Math.min(
          first,
          words.findLastIndex((word) => word[0] < end),
        )
      ]?.[0] ?? start,
      end,
    ];
  }
}

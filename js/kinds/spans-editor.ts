import { button, fill, h } from "../shared/dom";
import type { Draft, Editor, Name, Setting } from "./kind";
import {
  drag,
  editorBox,
  nameSelect,
  numberInput,
  positionUnder,
  removeButton,
  tint,
  toggles,
} from "./parts";
import { excerpt, extent, type Span, strip } from "./span-parts";

const WORDS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}\p{M}]+|\s+|./gsu;

interface Piece {
  start: number;
  end: number;
  element: HTMLElement;
}

/** The text in words, also cut wherever a span starts or ends. Dragging snaps to these pieces. */
function cut(text: string, spans: Span[]): Piece[] {
  const characters = [...text];
  const cuts = new Set([0, ...spans.flatMap((span) => [span[0], span[1]])]);
  let offset = 0;
  for (const word of text.match(WORDS) ?? []) {
    offset += [...word].length;
    cuts.add(offset);
  }
  const ordered = [...cuts].filter((at) => at >= 0 && at <= characters.length).sort((a, b) => a - b);
  return ordered.slice(1).map((end, index) => {
    const words = characters.slice(ordered[index], end).join("");
    return {
      start: ordered[index],
      end,
      element: h("span", { "data-at": words.trim() ? index : null }, words),
    };
  });
}

export function editSpans({ label }: Draft<Span[]>, setting: Setting<Span[]>): Editor {
  const { text = "", vocabulary } = setting;
  const characters = [...text];
  const spans = structuredClone(label);
  let brush: Name | undefined = spans[0]?.[2] ?? vocabulary[0];
  let pieces: Piece[] = [];
  const page = h("div", { class: "aw-k-text aw-k-page", dir: "auto", onpointerdown: press });
  const list = h("div", { class: "aw-k-list" });

  function add(start: number, end: number): Span {
    const span: Span = brush === undefined ? [start, end] : [start, end, brush];
    spans.push(span);
    return span;
  }

  function paint(): void {
    for (const { start, end, element } of pieces) {
      const span = spans.findLast((each) => each[0] < end && each[1] > start);
      element.className = span ? "aw-k-inside" : "";
      element.classList.toggle("aw-k-opens", span?.[0] === start);
      element.classList.toggle("aw-k-closes", span?.[1] === end);
      if (span) element.style.setProperty("--aw-tint", tint(span[2], vocabulary)["--aw-tint"]);
    }
  }

  function layOut(): void {
    pieces = cut(text, spans);
    fill(page, text ? pieces.map(({ element }) => element) : strip(spans, setting));
    paint();
  }

  /** Outside a span, draws a new one; inside, drags its nearer end. */
  function press(event: PointerEvent): void {
    const at = positionUnder(event, page);
    if (at === null) return;
    const { start, end, element } = pieces[at];
    const held = spans.findLast((each) => each[0] < end && each[1] > start);
    const span = held ?? add(start, end);
    const box = element.getBoundingClientRect();
    const pressed = start + ((end - start) * (event.clientX - box.left)) / box.width;
    const holdsStart = pressed - span[0] < span[1] - pressed;
    const anchor =
      pieces.find((piece) => (holdsStart ? piece.end === span[1] : piece.start === span[0])) ?? pieces[at];
    paint();
    const move = (moved: PointerEvent) => {
      const under = positionUnder(moved, page);
      if (under === null) return;
      span[0] = Math.min(anchor.start, pieces[under].start);
      span[1] = Math.max(anchor.end, pieces[under].end);
      paint();
    };
    drag(event, move, listSpans);
  }

  function row(span: Span): HTMLElement {
    const words = h("span", { class: "aw-k-grow" }, excerpt(span, characters));
    const set = (part: number) => (value: Name) => {
      span[part] = value;
      fill(words, excerpt(span, characters));
      layOut();
    };
    const remove = () => {
      spans.splice(spans.indexOf(span), 1);
      listSpans();
    };
    return h(
      "div",
      {},
      numberInput("Start", span[0], set(0)),
      numberInput("End", span[1], set(1)),
      span[2] !== undefined && nameSelect(span[2], [...new Set([...vocabulary, span[2]])], set(2)),
      words,
      removeButton("this span", remove),
    );
  }

  function listSpans(): void {
    spans.sort((a, b) => a[0] - b[0]);
    fill(list, spans.map(row));
    layOut();
  }

  listSpans();
  const types = toggles(
    vocabulary,
    vocabulary,
    (type) => type === brush,
    (type) => {
      brush = type;
    },
  );
  const another = button("Add a span", () => {
    add(0, Math.min(1, extent(setting)));
    listSpans();
  });
  const hint = text
    ? "Drag over words to mark them. Drag either end of a span to move it."
    : "Type the offsets.";
  return {
    element: editorBox(hint, vocabulary.length > 1 && types, page, list, another),
    value: () => spans,
  };
}

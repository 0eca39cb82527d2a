import { useSignal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { Button } from "../shared/controls";
import { drag, positionUnder } from "./drag";
import { EditorBox, NumberInput, RemoveButton, Toggles, TypeSelect } from "./editor-parts";
import { tint } from "./parts";
import type { EditorProps, Name } from "./renderer";
import { excerpt, extent, type Span, Strip } from "./span-parts";

const WORDS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}\p{M}]+|\s+|./gsu;

type Piece = { start: number; end: number; words: string };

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
  return ordered
    .slice(1)
    .map((end, at) => ({ start: ordered[at], end, words: characters.slice(ordered[at], end).join("") }));
}

const covering = (spans: Span[], { start, end }: Piece) =>
  spans.findLast((span) => span[0] < end && span[1] > start);
const inOrder = (spans: Span[]) => spans.toSorted((a, b) => a[0] - b[0]);

export function SpansEditor({ label, setting }: EditorProps<Span[]>) {
  const { text = "", vocabulary } = setting;
  const spans = useSignal(inOrder(label));
  /** The spans as a drag that is under way would leave them. */
  const dragged = useSignal<Span[] | null>(null);
  const brush = useSignal<Name | undefined>(label[0]?.[2] ?? vocabulary[0]);
  const page = useRef<HTMLDivElement>(null);
  const characters = useMemo(() => [...text], [text]);
  const pieces = useMemo(() => cut(text, spans.value), [text, spans.value]);
  const spanOf = (start: number, end: number, type?: Name): Span =>
    type === undefined ? [start, end] : [start, end, type];

  function keep(changed: Span[]): void {
    spans.value = inOrder(changed);
    dragged.value = null;
  }

  /** Outside a span, draws a new one; inside, drags its nearer end. */
  function press(event: PointerEvent): void {
    const at = positionUnder(event, page.current);
    if (at === null || !page.current) return;
    const { start, end } = pieces[at];
    const span = covering(spans.value, pieces[at]) ?? spanOf(start, end, brush.value);
    const before = spans.value.includes(span) ? spans.value : [...spans.value, span];
    const box = page.current.children[at].getBoundingClientRect();
    const pressed = start + ((end - start) * (event.clientX - box.left)) / box.width;
    const holdsStart = pressed - span[0] < span[1] - pressed;
    const anchor =
      pieces.find((piece) => (holdsStart ? piece.end === span[1] : piece.start === span[0])) ?? pieces[at];
    let reached: Piece | undefined;
    function move(moved: PointerEvent): void {
      const under = pieces[positionUnder(moved, page.current) ?? -1];
      if (!under || under === reached) return;
      reached = under;
      const resized = spanOf(Math.min(anchor.start, under.start), Math.max(anchor.end, under.end), span[2]);
      dragged.value = before.with(before.indexOf(span), resized);
    }
    dragged.value = before;
    drag(event, move, () => keep(dragged.value ?? before));
  }

  const shown = dragged.value ?? spans.value;
  const words = pieces.map((piece, at) => {
    const span = covering(shown, piece);
    const ends = `${span?.[0] === piece.start ? "aw-k-opens" : ""} ${span?.[1] === piece.end ? "aw-k-closes" : ""}`;
    const look = span && { class: `aw-k-inside ${ends}`, style: tint(span[2], vocabulary) };
    return (
      <span data-at={piece.words.trim() ? at : undefined} {...look}>
        {piece.words}
      </span>
    );
  });
  const rows = spans.value.map((span, index) => {
    const set = (part: number) => (value: Name) =>
      (spans.value = spans.value.with(index, span.with(part, value) as Span));
    return (
      <div>
        <NumberInput label="Start" value={span[0]} onChange={set(0)} />
        <NumberInput label="End" value={span[1]} onChange={set(1)} />
        <TypeSelect value={span[2]} vocabulary={vocabulary} onChange={set(2)} />
        <span class="aw-k-grow">{excerpt(span, characters)}</span>
        <RemoveButton thing="this span" onClick={() => keep(spans.value.toSpliced(index, 1))} />
      </div>
    );
  });
  const add = () => keep([...spans.value, spanOf(0, Math.min(1, extent(setting)), brush.value)]);
  const pick = (type: Name) => (brush.value = type);
  const hint = text
    ? "Drag over words to mark them. Drag either end of a span to move it."
    : "Type the offsets.";
  return (
    <EditorBox hint={hint} value={spans.value}>
      {vocabulary.length > 1 && (
        <Toggles options={vocabulary} vocabulary={vocabulary} on={[brush.value]} onPress={pick} />
      )}
      <div ref={page} class="aw-k-text aw-k-page" dir="auto" onPointerDown={press}>
        {text ? words : <Strip label={spans.value} setting={setting} />}
      </div>
      <div class="aw-k-list">{rows}</div>
      <Button onClick={add}>Add a span</Button>
    </EditorBox>
  );
}

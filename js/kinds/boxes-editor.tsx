import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { Button } from "../shared/controls";
import { clamp } from "../shared/format";
import { area, type Box, bounds, Frame, imageSize, Outline } from "./box-parts";
import { drag, gap, least } from "./drag";
import { EditorBox, TypeSelect } from "./editor-parts";
import { firstProblem, ItemList, Rows } from "./item-list";
import { spell } from "./parts";
import type { EditorProps, Name } from "./renderer";

const SIDES = ["Left", "Top", "Right", "Bottom"];
const ALL_SIDES = [0, 1, 2, 3];
/** In pixels of the screen: how near a side can be taken hold of, and the least that a drawn box measures. */
const [REACH, THINNEST, SHORTEST] = [6, 4, 10];
const ARROWS: Record<string, number[]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** A point in the labels' unit, and how much of that unit a pixel of the screen is. */
type Pointer = { at: number[]; pixel: number };
/** A box, and the sides of it that would follow the pointer. */
type Grip = { index: number; sides: number[] };

const edges = (box: Box) => box.slice(0, 4) as number[];
const size = (box: Box) => area(box).width * area(box).height;

function faultOf(box: Box): string | undefined {
  if (!edges(box).every(Number.isFinite)) return "needs four numbers";
  if (box[2] < box[0]) return "has its right before its left";
  if (box[3] < box[1]) return "has its bottom above its top";
}

function pointerIn(frame: SVGSVGElement, { clientX, clientY }: PointerEvent): Pointer {
  const matrix = (frame.getScreenCTM() as DOMMatrix).inverse();
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(matrix);
  return { at: [x, y], pixel: matrix.a };
}

/** A corner before a side before an inside; then the selected box's rim, or the nearest, or the smallest box. */
function gripAt(boxes: Box[], selected: number, { at, pixel }: Pointer): Grip | undefined {
  const grips = boxes.flatMap((box, index) => {
    const own = edges(box);
    if (faultOf(box) || at.some((value, axis) => gap(value, own[axis], own[axis + 2]) > REACH * pixel))
      return [];
    const inward = (side: number) => (side < 2 ? at[side] - own[side] : own[side] - at[side - 2]);
    // A small box is resized from outside, and all of its inside is left for moving it.
    const isRoomy = (axis: number) => own[axis + 2] - own[axis] > 3 * REACH * pixel;
    const sides = ALL_SIDES.filter((side) => inward(side) < (isRoomy(side % 2) ? REACH * pixel : 0));
    const distance = Math.hypot(...sides.map(inward)) / pixel - (index === selected ? REACH : 0);
    return [{ index, sides, distance }];
  });
  const rims = grips.filter(({ sides }) => sides.length);
  const inside = least(grips, ({ index }) => size(boxes[index]));
  const rim = least(rims, ({ sides, distance }) => distance - REACH * sides.length);
  // The middle of a box wins over the rim of a larger one that runs through it, unless that is selected.
  const isCrossed = inside && !inside.sides.length && rim?.index !== selected;
  const grip = isCrossed ? inside : rim;
  return grip && { index: grip.index, sides: grip.sides.length ? grip.sides : ALL_SIDES };
}

function cursorFor(grip?: Grip): string {
  if (!grip || grip.sides === ALL_SIDES) return grip ? "move" : "crosshair";
  return `${[1, 3, 0, 2].map((side) => (grip.sides.includes(side) ? "wnes"[side] : "")).join("")}-resize`;
}

export function BoxesEditor({ label, setting }: EditorProps<Box[]>) {
  const { vocabulary } = setting;
  const list = useMemo(() => new ItemList(label), []);
  /** The type that a new box gets. */
  const type = useSignal<Name | undefined>(label[0]?.[4] ?? vocabulary[0]);
  const cursor = useSignal("crosshair");
  const boxes = list.items.value;
  const limits = edges(bounds(setting));
  const extent = Math.max(limits[2] - limits[0], limits[3] - limits[1]);
  const digits = extent > 100 ? 0 : Math.ceil(Math.log10(1000 / extent));
  const round = (value: number, places = digits) => Number(value.toFixed(places));
  const within = (value: number, side: number) =>
    clamp(round(value), limits[side % 2], limits[(side % 2) + 2]);
  const boxOf = (sides: number[]) =>
    [...sides.map(within), ...(type.value === undefined ? [] : [type.value])] as Box;

  /** It keeps its size, and goes no further over the image's edge than it is. */
  function moved(box: Box, by: number[]): Box {
    const own = edges(box);
    const room = (side: number) => Math[side < 2 ? "min" : "max"](0, limits[side] - own[side]);
    const shift = by.map((step, axis) => clamp(round(step), room(axis), room(axis + 2)));
    return [...own.map((value, side) => round(value + shift[side % 2], 10)), ...box.slice(4)] as Box;
  }

  /** A side stops short of the opposite one. */
  function resized(box: Box, sides: number[], by: number[], pixel: number): Box {
    const [own, result] = [edges(box), [...box] as Box];
    for (const side of sides) {
      const [wanted, opposite] = [own[side] + by[side % 2], own[(side + 2) % 4]];
      const thinnest = Math.max(THINNEST * pixel, 10 ** -digits);
      const stopped =
        side < 2 ? Math.min(wanted, opposite - thinnest) : Math.max(wanted, opposite + thinnest);
      result[side] = within(stopped, side);
    }
    return faultOf(result) ? box : result;
  }

  /** Nothing, if it is too small to have been meant. */
  function drawn(from: Pointer, to: Pointer): Box | null {
    const box = boxOf(
      ALL_SIDES.map((side) => Math[side < 2 ? "min" : "max"](from.at[side % 2], to.at[side % 2])),
    );
    const sides = [area(box).width / to.pixel, area(box).height / to.pixel];
    return Math.min(...sides) >= THINNEST && Math.max(...sides) >= SHORTEST ? box : null;
  }

  function gripOf(event: PointerEvent): Grip | undefined {
    const pointer = pointerIn(event.currentTarget as SVGSVGElement, event);
    return event.shiftKey ? undefined : gripAt(boxes, list.selected.value, pointer);
  }

  function hover(event: PointerEvent): void {
    if (event.buttons) return;
    const grip = gripOf(event);
    list.hovered.value = grip?.index ?? -1;
    cursor.value = cursorFor(grip);
  }

  function press(event: PointerEvent): void {
    const frame = event.currentTarget as SVGSVGElement;
    const [from, grip] = [pointerIn(frame, event), gripOf(event)];
    function changed(to: Pointer): Box | null {
      if (!grip) return drawn(from, to);
      const [box, by] = [boxes[grip.index], to.at.map((value, axis) => value - from.at[axis])];
      return grip.sides === ALL_SIDES ? moved(box, by) : resized(box, grip.sides, by, to.pixel);
    }
    function move(to: PointerEvent): void {
      const box = changed(pointerIn(frame, to));
      list.dragged.value = box && [boxes.toSpliced(grip?.index ?? boxes.length, 1, box), box];
    }
    drag(event, move, (outcome) => {
      if (outcome === "click") list.selected.value = grip?.index ?? -1;
      list.endDrag(outcome === "drop");
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    list.onKeyDown(event);
    const [index, direction] = [list.selected.value, ARROWS[event.key]];
    if (index < 0 || !direction || (event.target as Element).matches("input, select")) return;
    event.preventDefault();
    const step = 10 ** (Number(event.shiftKey) - digits);
    list.replace(
      index,
      moved(
        boxes[index],
        direction.map((sign) => sign * step),
      ),
    );
  }

  function add(): void {
    const box = boxOf(
      [0.4, 0.4, 0.6, 0.6].map(
        (share, side) => limits[side % 2] * (1 - share) + limits[(side % 2) + 2] * share,
      ),
    );
    list.keep([...boxes, box], box);
  }

  /** Workers' own boxes often reach over the edge a little, so only changed ones are questioned. */
  function doubt(box: Box): string | undefined {
    if (label.includes(box)) return;
    if (!size(box)) return "has no area";
    const image = imageSize(setting);
    if (image && edges(box).some((value, side) => gap(value, 0, image[side % 2])))
      return `reaches outside the image, which is ${image.join(" × ")}`;
  }

  const shapes = list.shown.map((box, index) => {
    if (faultOf(box)) return null;
    const caption = box[4] === undefined ? `${index + 1}` : `${index + 1} ${spell(box[4])}`;
    const corners = [0, 2].flatMap((x) => [1, 3].map((y) => `M${box[x]} ${box[y]}h0`)).join("");
    // The caption would hide a small box.
    const above = area(box).height < extent / 12 && box[1] - limits[1] > extent / 20;
    return (
      <Outline
        box={box}
        look="box"
        vocabulary={vocabulary}
        caption={caption}
        above={above}
        {...list.shownLook(index)}
      >
        <path d={corners} />
        <path d={corners} />
      </Outline>
    );
  });
  return (
    <EditorBox
      hint="Drag to draw, move or resize. Shift+drag draws inside a box. Delete removes the selected one."
      value={boxes}
      fault={firstProblem("Box", boxes, faultOf)}
      doubt={firstProblem("Box", boxes, doubt)}
      onKeyDown={onKeyDown}
    >
      <div class="aw-k-drawable" style={{ cursor: cursor.value }}>
        <Frame
          setting={setting}
          onPointerDown={press}
          onPointerMove={hover}
          onPointerLeave={() => (list.hovered.value = -1)}
        >
          {shapes}
        </Frame>
      </div>
      <Rows list={list} noun="Box" fields={SIDES} vocabulary={vocabulary} faultOf={faultOf} />
      <div class="aw-k-row">
        <Button onClick={add}>Add a box</Button>
        {vocabulary.length > 1 && <span class="aw-k-hint">New boxes:</span>}
        {vocabulary.length > 1 && (
          <TypeSelect
            label="New boxes' type"
            value={type.value}
            vocabulary={vocabulary}
            onChange={(name) => (type.value = name)}
          />
        )}
      </div>
    </EditorBox>
  );
}

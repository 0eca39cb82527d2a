import { button, fill, h, svg } from "../shared/dom";
import { clamp } from "../shared/format";
import { area, type Box, bounds, frame, outline } from "./box-parts";
import type { Draft, Editor, Name, Setting } from "./kind";
import { drag, editorBox, nameSelect, numberInput, removeButton } from "./parts";

const SIDES = ["Left", "Top", "Right", "Bottom"];
/** Each corner, as the two sides that it moves. */
const CORNERS = [
  [0, 1],
  [2, 1],
  [2, 3],
  [0, 3],
];

export function editBoxes({ label }: Draft<Box[]>, setting: Setting<Box[]>): Editor {
  const { vocabulary } = setting;
  const boxes = structuredClone(label);
  const [left, top, right, bottom] = bounds(setting);
  const unit = Math.max(right - left, bottom - top) / 100;
  const round = (value: number) => Number(value.toFixed(unit > 1 ? 0 : 4));
  const layer = svg("g");
  const canvas = frame(setting, layer);
  const list = h("div", { class: "aw-k-list" });
  let name: Name | undefined = boxes[0]?.[4] ?? vocabulary[0];

  function pointer(event: PointerEvent): number[] {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      canvas.getScreenCTM()?.inverse(),
    );
    return [clamp(x, left, right), clamp(y, top, bottom)];
  }

  function add(x0: number, y0: number, x1: number, y1: number): Box {
    const box = [x0, y0, x1, y1].map(round) as Box;
    if (name !== undefined) box.push(name);
    boxes.push(box);
    return box;
  }

  function remove(box: Box): void {
    boxes.splice(boxes.indexOf(box), 1);
    listBoxes();
  }

  /** The given sides of a box follow the pointer. A box that ends up flat, as after a stray click, goes. */
  function pull(event: PointerEvent, box: Box, sides: number[]): void {
    event.stopPropagation();
    const [from, before] = [pointer(event), [...box] as number[]];
    const move = (moved: PointerEvent) => {
      const to = pointer(moved);
      for (const side of sides) box[side] = round(before[side] + to[side % 2] - from[side % 2]);
      paint();
    };
    drag(event, move, () => {
      const { x, y, width, height } = area(box);
      box.splice(0, 4, x, y, Math.max(box[0], box[2]), Math.max(box[1], box[3]));
      if (width && height) listBoxes();
      else remove(box);
    });
  }

  function movable(box: Box): SVGElement {
    const handles = CORNERS.map((sides) =>
      svg("circle", {
        cx: box[sides[0]],
        cy: box[sides[1]],
        r: unit,
        onpointerdown: (event) => pull(event, box, sides),
      }),
    );
    const shape = outline(box, "aw-k-box", vocabulary, true);
    shape.append(...handles);
    shape.addEventListener("pointerdown", (event) => pull(event, box, [0, 1, 2, 3]));
    return shape;
  }

  function paint(): void {
    const size = (box: Box) => area(box).width * area(box).height;
    // Small boxes lie on top, or one inside another could not be reached.
    fill(layer, boxes.toSorted((a, b) => size(b) - size(a)).map(movable));
  }

  function row(box: Box): HTMLElement {
    const set = (part: number) => (value: Name) => {
      if (Number.isNaN(value)) return;
      box[part] = value;
      name = box[4];
      paint();
    };
    return h(
      "div",
      {},
      SIDES.map((side, part) => numberInput(side, box[part] as number, set(part))),
      box[4] !== undefined && nameSelect(box[4], [...new Set([...vocabulary, box[4]])], set(4)),
      removeButton("this box", () => remove(box)),
    );
  }

  function listBoxes(): void {
    fill(list, boxes.map(row));
    paint();
  }

  canvas.classList.add("aw-k-drawable");
  canvas.addEventListener("pointerdown", (event) => {
    const [x, y] = pointer(event);
    pull(event, add(x, y, x, y), [2, 3]);
  });
  listBoxes();
  const another = button("Add a box", () => {
    add(left + 10 * unit, top + 10 * unit, left + 25 * unit, top + 25 * unit);
    listBoxes();
  });
  const hint = "Drag a box to move it, a corner to resize it, or empty space to draw a new one.";
  return { element: editorBox(hint, canvas, list, another), value: () => boxes };
}

import { useSignal } from "@preact/signals";
import { Button } from "../shared/controls";
import { clamp } from "../shared/format";
import { area, type Box, bounds, Frame, Outline } from "./box-parts";
import { drag } from "./drag";
import { EditorBox, NumberInput, RemoveButton, TypeSelect } from "./editor-parts";
import type { EditorProps, Name } from "./renderer";

const SIDES = ["Left", "Top", "Right", "Bottom"];
/** Each corner, as the two sides that it moves. */
const CORNERS = [0, 2].flatMap((x) => [1, 3].map((y) => [x, y]));

const size = (box: Box) => area(box).width * area(box).height;

function upright([x0, y0, x1, y1, ...name]: Box): Box {
  return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1), ...name];
}

export function BoxesEditor({ label, setting }: EditorProps<Box[]>) {
  const { vocabulary } = setting;
  const boxes = useSignal(label);
  /** The boxes as a drag that is under way would leave them. */
  const dragged = useSignal<Box[] | null>(null);
  /** The type that a new box gets. */
  const type = useSignal<Name | undefined>(label[0]?.[4] ?? vocabulary[0]);
  const [left, top, right, bottom] = bounds(setting);
  const unit = Math.max(right - left, bottom - top) / 100;
  const round = (value: number) => Number(value.toFixed(unit > 1 ? 0 : 4));
  const boxOf = (...sides: number[]) =>
    [...sides.map(round), ...(type.value === undefined ? [] : [type.value])] as Box;

  /** The given sides of a box, or of a new one, follow the pointer. A box that ends up flat goes. */
  function pull(event: PointerEvent, sides: number[], index = boxes.value.length): void {
    event.stopPropagation();
    const frame = (event.target as Element).closest("svg");
    function place({ clientX, clientY }: PointerEvent): number[] {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(frame?.getScreenCTM()?.inverse());
      return [clamp(x, left, right), clamp(y, top, bottom)];
    }
    const from = place(event);
    const before = boxes.value[index] ?? boxOf(...from, ...from);
    const box: Box = [...before];
    function move(moved: PointerEvent): void {
      const to = place(moved);
      for (const side of sides) box[side] = round((before[side] as number) + to[side % 2] - from[side % 2]);
      dragged.value = boxes.value.toSpliced(index, 1, box);
    }
    drag(event, move, () => {
      boxes.value = boxes.value.toSpliced(index, 1, ...(size(box) ? [upright(box)] : []));
      dragged.value = null;
    });
  }

  // Small boxes lie on top, or one inside another could not be reached.
  const bySize = [...(dragged.value ?? boxes.value).entries()].sort(([, a], [, b]) => size(b) - size(a));
  const shapes = bySize.map(([index, box]) => {
    const grab = (sides: number[]) => (event: PointerEvent) => pull(event, sides, index);
    return (
      <Outline key={index} box={box} look="box" vocabulary={vocabulary} named onPress={grab([0, 1, 2, 3])}>
        {CORNERS.map(([x, y]) => (
          <circle cx={Number(box[x])} cy={Number(box[y])} r={unit} onPointerDown={grab([x, y])} />
        ))}
      </Outline>
    );
  });
  const rows = boxes.value.map((box, index) => {
    const set = (part: number) => (value: Name) => {
      if (Number.isNaN(value)) return;
      boxes.value = boxes.value.with(index, box.with(part, value) as Box);
      type.value = boxes.value[index][4];
    };
    return (
      <div>
        {SIDES.map((side, part) => (
          <NumberInput label={side} value={box[part] as number} onChange={set(part)} />
        ))}
        <TypeSelect value={box[4]} vocabulary={vocabulary} onChange={set(4)} />
        <RemoveButton thing="this box" onClick={() => (boxes.value = boxes.value.toSpliced(index, 1))} />
      </div>
    );
  });
  const another = () => boxOf(left + 10 * unit, top + 10 * unit, left + 25 * unit, top + 25 * unit);
  const hint = "Drag a box to move it, a corner to resize it, or empty space to draw a new one.";
  return (
    <EditorBox hint={hint} value={boxes.value}>
      <Frame setting={setting} onPress={(event) => pull(event, [2, 3])}>
        {shapes}
      </Frame>
      <div class="aw-k-list">{rows}</div>
      <Button onClick={() => (boxes.value = [...boxes.value, another()])}>Add a box</Button>
    </EditorBox>
  );
}

// What the boxes renderer and its editor share.
import type { ComponentChildren } from "preact";
import { spell, tint } from "./parts";
import type { Name, Setting } from "./renderer";

export type Box = [x0: number, y0: number, x1: number, y1: number, name?: Name];

/** The part of the plane to show: the image, or else a margin around everybody's boxes. */
export function bounds({ width, height, picture, labels, answer }: Setting<Box[]>): Box {
  const [right, bottom] = [width ?? picture?.width, height ?? picture?.height];
  if (right && bottom) return [0, 0, right, bottom];
  const boxes = [answer, ...labels].flat();
  if (!boxes.length) return [0, 0, 400, 300];
  const [x0, y0] = [0, 1].map((side) =>
    boxes.reduce((least, box) => Math.min(least, box[side] as number), Infinity),
  );
  const [x1, y1] = [2, 3].map((side) =>
    boxes.reduce((most, box) => Math.max(most, box[side] as number), -Infinity),
  );
  const margin = Math.max(x1 - x0, y1 - y0) * 0.12 || 1;
  const [across, down] = [
    Math.max(x1 - x0, (y1 - y0) * 1.5) / 2 + margin,
    Math.max(y1 - y0, (x1 - x0) / 2.5) / 2 + margin,
  ];
  const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
  return [x - across, y - down, x + across, y + down];
}

export function area([x0, y0, x1, y1]: Box): Record<string, number> {
  return { x: Math.min(x0, x1), y: Math.min(y0, y1), width: Math.abs(x1 - x0), height: Math.abs(y1 - y0) };
}

interface FrameProps {
  setting: Setting<Box[]>;
  children: ComponentChildren;
  /** Makes it a surface to draw on. */
  onPress?(event: PointerEvent): void;
}

export function Frame({ setting, children, onPress }: FrameProps) {
  const whole = area(bounds(setting));
  return (
    <svg
      class={`aw-k-frame ${onPress ? "aw-k-drawable" : ""}`}
      role="img"
      aria-label="Boxes"
      viewBox={`${whole.x} ${whole.y} ${whole.width} ${whole.height}`}
      style={{ fontSize: `${Math.max(whole.width / 36, whole.height / 20)}px` }}
      onPointerDown={onPress}
    >
      <rect class="aw-k-blank" {...whole} />
      {setting.picture && <image href={setting.picture.address} preserveAspectRatio="none" {...whole} />}
      {children}
    </svg>
  );
}

interface OutlineProps {
  box: Box;
  look: "box" | "faint" | "dashed";
  vocabulary: Name[];
  named?: boolean;
  children?: ComponentChildren;
  onPress?(event: PointerEvent): void;
}

export function Outline({ box, look, vocabulary, named, children, onPress }: OutlineProps) {
  const place = area(box);
  return (
    <g class={`aw-k-${look}`} style={tint(box[4], vocabulary)} onPointerDown={onPress}>
      <rect {...place} />
      {named && box[4] !== undefined && (
        <text x={place.x} y={place.y} dx="0.2em" dy="1em">
          {spell(box[4])}
        </text>
      )}
      {children}
    </g>
  );
}

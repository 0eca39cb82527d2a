// What the boxes renderer and its editor share.
import type { ComponentChildren, SVGAttributes } from "preact";
import { spell, tint } from "./parts";
import type { Name, Setting } from "./renderer";

export type Box = [x0: number, y0: number, x1: number, y1: number, name?: Name];

export function imageSize({ width, height, picture }: Setting<Box[]>): [number, number] | undefined {
  const [right, bottom] = [width ?? picture?.width, height ?? picture?.height];
  if (right && bottom) return [right, bottom];
}

/** The part of the plane to show: the image, or else a margin around everybody's boxes. */
export function bounds(setting: Setting<Box[]>): Box {
  const image = imageSize(setting);
  if (image) return [0, 0, ...image];
  const boxes = [setting.answer, ...setting.labels].flat();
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
  // No image reaches below 0, so the frame does only where a box does.
  const [x, y] = [
    Math.max((x0 + x1) / 2 - across, Math.min(x0, 0)),
    Math.max((y0 + y1) / 2 - down, Math.min(y0, 0)),
  ];
  const frame = [x, y, x + 2 * across, y + 2 * down];
  // A box that is dragged to the frame's edge stops at a whole pixel.
  return (
    across > 50 ? frame.map((side, at) => (at < 2 ? Math.floor(side) : Math.ceil(side))) : frame
  ) as Box;
}

export function area([x0, y0, x1, y1]: Box): Record<string, number> {
  return { x: Math.min(x0, x1), y: Math.min(y0, y1), width: Math.abs(x1 - x0), height: Math.abs(y1 - y0) };
}

type FrameProps = SVGAttributes<SVGSVGElement> & { setting: Setting<Box[]> };

export function Frame({ setting, children, ...rest }: FrameProps) {
  const whole = area(bounds(setting));
  return (
    <svg
      class="aw-k-frame"
      role="img"
      aria-label="Boxes"
      viewBox={`${whole.x} ${whole.y} ${whole.width} ${whole.height}`}
      style={{ fontSize: `${Math.max(whole.width / 40, whole.height / 22)}px` }}
      {...rest}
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
  caption?: Name;
  /** Whether the caption is over the box, and not in it. */
  above?: boolean;
  children?: ComponentChildren;
}

export function Outline({ box, look, vocabulary, caption, above, children, ...rest }: OutlineProps) {
  const place = area(box);
  return (
    <g class={`aw-k-${look}`} style={tint(box[4], vocabulary)} {...rest}>
      <rect {...place} />
      {caption !== undefined && (
        <text x={place.x} y={place.y} dx="0.2em" dy={above ? "-0.4em" : "1em"}>
          {spell(caption)}
        </text>
      )}
      {children}
    </g>
  );
}

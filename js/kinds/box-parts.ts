// What the boxes renderer and its editor share.
import { type Child, svg } from "../shared/dom";
import type { Name, Setting } from "./kind";
import { spell, tint } from "./parts";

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

export function frame(setting: Setting<Box[]>, ...children: Child[]): SVGSVGElement {
  const whole = area(bounds(setting));
  return svg(
    "svg",
    {
      class: "aw-k-frame",
      viewBox: `${whole.x} ${whole.y} ${whole.width} ${whole.height}`,
      style: { "font-size": `${Math.max(whole.width / 36, whole.height / 20)}px` },
    },
    svg("rect", { class: "aw-k-blank", ...whole }),
    setting.picture && svg("image", { href: setting.picture.address, preserveAspectRatio: "none", ...whole }),
    children,
  );
}

export function outline(box: Box, className: string, vocabulary: Name[], named = false): SVGElement {
  const { x, y } = area(box);
  return svg(
    "g",
    { class: className, style: tint(box[4], vocabulary) },
    svg("rect", area(box)),
    named && box[4] !== undefined && svg("text", { x, y, dx: "0.2em", dy: "1em" }, spell(box[4])),
  );
}

import "./teaching.css";
import { type Child, h } from "../shared/dom";
import { clamp } from "../shared/format";

/** A bar filled to `share`, from 0 to 1. */
export function bar(share: number, colour?: string, ...marks: Child[]): HTMLElement {
  const style = { width: `${clamp(share, 0, 1) * 100}%`, ...(colour && { background: colour }) };
  return h("span", { class: "aw-t-bar", "aria-hidden": true }, h("i", { style }), marks);
}

export function heading(title: Child, hint: Child, ...controls: Child[]): HTMLElement {
  return h("h3", {}, title, h("span", { class: "aw-muted" }, hint), controls);
}

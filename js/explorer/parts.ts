// Small pieces that several panels use.
import { reliabilityColour } from "../shared/colours";
import { type Child, fill, h } from "../shared/dom";

export function dot(standing: number): HTMLElement {
  return h("i", { class: "aw-x-dot", style: { background: reliabilityColour(standing) } });
}

/** Like `fill`, but an unchanged content is left in place, which spares the browser a new layout. */
export function refill(element: Element, ...children: Child[]): void {
  const fresh = [...h("div", {}, children).childNodes];
  const old = element.childNodes;
  if (fresh.length !== old.length || fresh.some((node, index) => !node.isEqualNode(old[index])))
    fill(element, fresh);
}

export function heading(title: string, ...more: Child[]): HTMLElement {
  return h("div", { class: "aw-x-heading" }, h("b", {}, title), more);
}

/** Tabs, and the function that shows which one is open. */
export function tabs<Key extends string>(
  titles: Partial<Record<Key, string>>,
  open: (key: Key) => void,
): [HTMLElement, (key: Key) => void] {
  const keys = Object.keys(titles) as Key[];
  const buttons = keys.map((key) =>
    h("button", { type: "button", role: "tab", onclick: () => open(key) }, titles[key]),
  );
  function show(key: Key): void {
    for (const [index, tab] of buttons.entries()) tab.ariaSelected = String(keys[index] === key);
  }
  return [h("div", { class: "aw-tabs", role: "tablist" }, buttons), show];
}

export function dropDown(
  label: string,
  titles: Record<string, string>,
  change: (key: string) => void,
): HTMLSelectElement {
  const select = h(
    "select",
    { class: "aw-input", "aria-label": label, onchange: () => change(select.value) },
    Object.entries(titles).map(([value, title]) => h("option", { value }, title)),
  );
  return select;
}

// Small pieces that several renderers use.
import { classColour } from "../shared/colours";
import { button, type Child, h } from "../shared/dom";
import type { Name } from "./kind";

/** Python's spelling, which is the one in the user's own tables. */
export function spell(name: Name): string {
  return typeof name === "boolean" ? (name ? "True" : "False") : String(name);
}

export function tint(name: Name | undefined, vocabulary: Name[]): Record<string, string> {
  return { "--aw-tint": classColour(name === undefined ? 0 : vocabulary.indexOf(name)) };
}

export function chip(name: Name, vocabulary: Name[], state = ""): HTMLElement {
  return h("span", { class: `aw-k-chip ${state}`, style: tint(name, vocabulary) }, spell(name));
}

export function nothing(things: string): HTMLElement {
  return h("i", { class: "aw-muted" }, `no ${things}`);
}

export function editorBox(hint: string, ...children: Child[]): HTMLElement {
  return h("div", { class: "aw-k-editor" }, h("div", { class: "aw-k-hint" }, hint), children);
}

/** Toggle buttons, one a name. `press` is told of a click, and `isOn` is then asked again for all. */
export function toggles<Option extends Name>(
  options: Option[],
  vocabulary: Name[],
  isOn: (option: Option) => boolean,
  press: (option: Option) => void,
): HTMLElement {
  const buttons = options.map((option) =>
    button(
      chip(option, vocabulary),
      () => {
        press(option);
        for (const [index, each] of buttons.entries()) each.ariaPressed = String(isOn(options[index]));
      },
      { "aria-pressed": isOn(option) },
    ),
  );
  return h("div", { class: "aw-k-row" }, buttons);
}

export function numberInput(label: string, value: number, change: (value: number) => void): HTMLInputElement {
  const input = h("input", {
    class: "aw-input aw-k-number",
    type: "number",
    step: "any",
    value,
    "aria-label": label,
    title: label,
    oninput: () => change(input.valueAsNumber),
  });
  return input;
}

export function nameSelect(
  chosen: Name | undefined,
  names: Name[],
  change: (name: Name) => void,
): HTMLElement {
  const select = h(
    "select",
    { class: "aw-input", "aria-label": "Type", onchange: () => change(names[select.selectedIndex]) },
    names.map((name) => h("option", { selected: name === chosen }, spell(name))),
  );
  return select;
}

export function removeButton(thing: string, remove: () => void): HTMLElement {
  return button("×", remove, {
    class: "aw-button aw-quiet",
    "aria-label": `Remove ${thing}`,
    title: "Remove",
  });
}

/** Follows the pointer until it is released, even if the pressed element is redrawn meanwhile. */
export function drag(press: PointerEvent, move: (event: PointerEvent) => void, drop = () => {}): void {
  press.preventDefault();
  const dragging = new AbortController();
  const { signal } = dragging;
  window.addEventListener("pointermove", move, { signal });
  for (const ending of ["pointerup", "pointercancel"]) {
    const end = () => {
      dragging.abort();
      drop();
    };
    window.addEventListener(ending, end, { signal });
  }
}

/** The `data-at` number of what is under the pointer inside `area`. */
export function positionUnder(event: PointerEvent, area: Element): number | null {
  const under = (area.getRootNode() as Document).elementsFromPoint(event.clientX, event.clientY);
  const found = under.find((element) => area.contains(element) && element.hasAttribute("data-at"));
  return found ? Number(found.getAttribute("data-at")) : null;
}

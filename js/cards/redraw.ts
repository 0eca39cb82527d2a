// Redrawing without taking anything from under the reader's hands.
import { type Child, fill, h } from "../shared/dom";

/** Like `fill`, but leaves equal content alone, and with it any selected text or open menu. */
export function refill(element: Element, ...children: Child[]): void {
  const fresh = [...h("div", {}, children).childNodes];
  const old = element.childNodes;
  if (fresh.length !== old.length || fresh.some((node, at) => !node.isEqualNode(old[at])))
    fill(element, fresh);
}

/** Holds `draw` back while a pointer is pressed in `root`: a button that is replaced then loses its click. */
export function betweenClicks(root: HTMLElement, draw: (focus?: string) => void): (focus?: string) => void {
  let pressed = false;
  let due = false;
  root.addEventListener("pointerdown", (event) => {
    if (event.button || !(event.target as Element).closest("button")) return;
    pressed = true;
    const listening = new AbortController();
    const release = () => {
      listening.abort();
      pressed = false;
      if (due) setTimeout(draw);
      due = false;
    };
    for (const type of ["pointerup", "pointercancel"])
      window.addEventListener(type, release, { capture: true, signal: listening.signal });
  });
  return (focus) => {
    if (pressed) due = true;
    else draw(focus);
  };
}

/**
 * Keeps the keyboard's place while `render` replaces what is inside `root`. Controls carry a `data-key`;
 * if the focused one is gone, the first that is left in the nearest `data-keys` around it takes over.
 */
export function keepingFocus(root: HTMLElement, render: () => void, wanted?: string): void {
  const active = (root.getRootNode() as Document | ShadowRoot).activeElement as HTMLElement | null;
  const selectors: string[] = [];
  const select = (name: string, key: string) => `[data-${name}="${CSS.escape(key)}"]`;
  if (wanted) selectors.push(select("key", wanted));
  if (active && root.contains(active)) {
    if (active.dataset.key) selectors.push(select("key", active.dataset.key));
    for (let outer: HTMLElement | null = active; outer && outer !== root; outer = outer.parentElement) {
      if (outer.dataset.keys) selectors.push(`${select("keys", outer.dataset.keys)} [data-key]`);
    }
  }
  render();
  if (!wanted && active?.isConnected) return;
  for (const selector of selectors) {
    const target = root.querySelector<HTMLElement>(selector);
    if (!target) continue;
    target.focus({ preventScroll: !wanted });
    return;
  }
}

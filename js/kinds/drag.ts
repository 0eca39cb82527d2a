/** How many pixels a hand may move during a click. */
const WOBBLE = 6;

export type Outcome = "click" | "drop" | "cancel";

/**
 * Follows the main button until it is released, wherever the pointer goes. `move` is called once the press
 * is no longer a click. Esc cancels the drag, and not the form around it.
 */
export function drag(
  press: PointerEvent,
  move: (event: PointerEvent) => void,
  end: (outcome: Outcome) => void,
): void {
  if (press.button !== 0 || !press.isPrimary) return;
  // This keeps the browser from selecting text, but also from moving the focus.
  press.preventDefault();
  (press.target as Element).closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
  const dragging = new AbortController();
  const options = { signal: dragging.signal, capture: true };
  let outcome: Outcome = "click";
  function finish(how: Outcome): void {
    dragging.abort();
    end(how);
  }
  function follow(event: PointerEvent): void {
    if (Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > WOBBLE) outcome = "drop";
    if (outcome === "drop") move(event);
  }
  function cancelByKey(event: KeyboardEvent): void {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    finish("cancel");
  }
  window.addEventListener("pointermove", follow, options);
  window.addEventListener("pointerup", () => finish(outcome), options);
  window.addEventListener("pointercancel", () => finish("cancel"), options);
  window.addEventListener("keydown", cancelByKey, options);
}

/** How far a value lies outside a range. */
export const gap = (value: number, low: number, high: number) => Math.max(low - value, value - high, 0);

/** The first of the items that cost the least. */
export function least<Item>(items: Item[], cost: (item: Item) => number): Item | undefined {
  const costs = items.map(cost);
  return items[costs.indexOf(costs.reduce((a, b) => Math.min(a, b), Infinity))];
}

/** The `data-at` number inside `area` that is nearest to the pointer, on the nearest line. */
export function positionNear({ clientX, clientY }: MouseEvent, area: Element | null): number {
  const nearest = least([...(area?.querySelectorAll<HTMLElement>("[data-at]") ?? [])], (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return gap(clientX, left, right) + 1000 * gap(clientY, top, bottom);
  });
  return Number(nearest?.dataset.at ?? 0);
}

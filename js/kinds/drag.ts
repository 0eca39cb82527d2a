/** Follows the pointer until it is released, wherever it goes. */
export function drag(press: PointerEvent, move: (event: PointerEvent) => void, drop = () => {}): void {
  press.preventDefault();
  const dragging = new AbortController();
  const { signal } = dragging;
  const end = () => {
    dragging.abort();
    drop();
  };
  window.addEventListener("pointermove", move, { signal });
  for (const ending of ["pointerup", "pointercancel"]) window.addEventListener(ending, end, { signal });
}

/** The `data-at` number of what is under the pointer inside `area`. */
export function positionUnder(event: PointerEvent, area: Element | null): number | null {
  const under = (area?.getRootNode() as Document | undefined)?.elementsFromPoint(
    event.clientX,
    event.clientY,
  );
  const found = under?.find((element) => area?.contains(element) && element.hasAttribute("data-at"));
  return found ? Number(found.getAttribute("data-at")) : null;
}

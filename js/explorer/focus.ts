import type { Store } from "./store";

/**
 * Keys reach the explorer only while the focus is inside it. A control that was clicked hands the focus
 * back, so that Enter marks again; so does one that is redrawn or disabled, or the notebook would get it.
 */
export function keepFocus(root: HTMLElement, store: Store): () => void {
  let last: HTMLElement | null = null;
  const regain = () => root.focus({ preventScroll: true });
  root.addEventListener("focusin", (event) => {
    last = event.target as HTMLElement;
  });
  root.addEventListener("click", (event) => {
    const clicked = (event.target as Element).closest("button");
    if (event.detail && clicked?.matches(":focus") && store.editing === null && store.view === "answers")
      regain();
  });
  const outside = (event: Event) => {
    if (!event.composedPath().includes(root)) last = null;
  };
  const watching = new AbortController();
  for (const type of ["focusin", "pointerdown"])
    document.addEventListener(type, outside, { capture: true, signal: watching.signal });
  const changes = new MutationObserver(() => {
    if (last && (!last.isConnected || last.matches(":disabled") || last.closest("[hidden]"))) regain();
  });
  changes.observe(root, { subtree: true, childList: true, attributeFilter: ["disabled", "hidden"] });
  return () => {
    watching.abort();
    changes.disconnect();
  };
}

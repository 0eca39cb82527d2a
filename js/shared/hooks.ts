import { type Signal, useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const TYPING_PAUSE_MS = 150;

/** An element's width and height: 0 while it is hidden, or not yet attached to the page. */
export function useSize(element: RefObject<Element | null>): [width: number, height: number] {
  const size = useSignal<[number, number]>([0, 0]);
  useLayoutEffect(() => {
    const sizes = new ResizeObserver(
      ([{ target }]) => (size.value = [target.clientWidth, target.clientHeight]),
    );
    sizes.observe(element.current as Element);
    return () => sizes.disconnect();
  }, []);
  return size.value;
}

/** Setting the signal to a selector gives the focus to that part of `area`, once it is rendered. */
export function useFocusRequests(area: RefObject<Element | null>, wanted: Signal<string>): void {
  useLayoutEffect(() => {
    if (wanted.value) area.current?.querySelector<HTMLElement>(wanted.value)?.focus();
    wanted.value = "";
  }, [wanted.value]);
}

/** A function that runs the last action that it was given, once the typing pauses. */
export function useTypingPause(): (action: () => void) => void {
  const timer = useRef(0);
  return (action) => {
    clearTimeout(timer.current);
    timer.current = setTimeout(action, TYPING_PAUSE_MS);
  };
}

/**
 * A ref for a control that can go away. The browser would then give the focus to the notebook, where keys
 * delete cells. It goes instead to the nearest `data-refocus` element, or to what that attribute selects in it.
 */
export function passFocus(control: Element | null): () => void {
  return () => {
    if (!control?.contains((control.getRootNode() as Document).activeElement)) return;
    const around: HTMLElement[] = [];
    for (let outer = control.parentElement; outer; outer = outer.parentElement) around.push(outer);
    queueMicrotask(() => {
      for (const outer of around) {
        const { refocus } = outer.dataset;
        if (refocus === undefined || !outer.isConnected) continue;
        if (outer.closest(".aw")?.matches(":focus-within")) return;
        const next = refocus ? outer.querySelector<HTMLElement>(refocus) : outer;
        if (next) return next.focus({ preventScroll: true });
      }
    });
  };
}

/** A ref for a form that takes the focus as it opens, and passes it on as it closes. */
export function takeFocus(form: HTMLElement | null): () => void {
  form?.querySelector<HTMLElement>("input, select, button")?.focus();
  return passFocus(form);
}

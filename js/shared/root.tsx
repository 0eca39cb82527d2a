import "./theme.css";
import { signal } from "@preact/signals";
import type { HTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** The host's. All views of a widget are on one page, so they share it. */
export const theme = signal<"light" | "dark">("light");

function parentOf(element: Element): Element | null {
  return element.parentElement ?? (element.getRootNode() as ShadowRoot).host ?? null;
}

/** Hosts name their themes in different ways, but all of them paint a background. */
function readTheme(element: Element): void {
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
    const colour = getComputedStyle(outer).backgroundColor;
    const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
    if (!colour.startsWith("rgb") || alpha <= 0.5) continue;
    theme.value = 0.3 * red + 0.6 * green + 0.1 * blue < 128 ? "dark" : "light";
    return;
  }
  if (element.isConnected) theme.value = "light";
}

function followTheme(root: Element): () => void {
  // A theme's style sheet can arrive after the attribute that announces it.
  const themes = new MutationObserver(() => {
    for (const delay of [0, 500]) setTimeout(readTheme, delay, root);
  });
  for (const element of [document.documentElement, document.body])
    themes.observe(element, { attributes: true });
  // A widget is rendered before it is attached; its first size tells that it has a background.
  const attached = new ResizeObserver(() => readTheme(root));
  attached.observe(root);
  return () => {
    themes.disconnect();
    attached.disconnect();
  };
}

/** A widget's outermost element. It follows the host's theme, and keeps its keys from the notebook. */
export function Root({ class: name, onKeyDown, ...rest }: HTMLAttributes<HTMLDivElement>) {
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => followTheme(root.current as Element), []);
  return (
    <div
      {...rest}
      ref={root}
      class={`aw ${name}`}
      tabIndex={-1}
      data-refocus=""
      data-theme={theme.value}
      data-lm-suppress-shortcuts="true"
      onKeyDown={(event) => {
        const savesNotebook = (event.ctrlKey || event.metaKey) && event.key === "s";
        event.currentTarget.toggleAttribute("data-lm-suppress-shortcuts", !savesNotebook);
        if (!savesNotebook) event.stopPropagation();
        onKeyDown?.(event);
      }}
    />
  );
}

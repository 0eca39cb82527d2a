import "./theme.css";
import { h } from "./dom";

function parentOf(element: Element): Element | null {
  return element.parentElement ?? (element.getRootNode() as ShadowRoot).host ?? null;
}

/** Hosts name their themes in different ways, but all of them paint a background. */
function onDarkBackground(element: Element): boolean {
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
    const colour = getComputedStyle(outer).backgroundColor;
    const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
    if (colour.startsWith("rgb") && alpha > 0.5) return 0.3 * red + 0.6 * green + 0.1 * blue < 128;
  }
  return false;
}

/**
 * A widget's outermost element, inside `host`. It follows the host's light or dark theme and keeps its
 * keys from the notebook's shortcuts.
 */
export function mountRoot(host: HTMLElement, className: string): { root: HTMLElement; dispose(): void } {
  const root = h("div", {
    class: `aw ${className}`,
    tabindex: -1,
    "data-theme": "light",
    "data-lm-suppress-shortcuts": "true",
    onkeydown(event) {
      const savesNotebook = (event.ctrlKey || event.metaKey) && event.key === "s";
      root.toggleAttribute("data-lm-suppress-shortcuts", !savesNotebook);
      if (!savesNotebook) event.stopPropagation();
    },
  });
  host.append(root);

  function follow(): void {
    const theme = onDarkBackground(root) ? "dark" : "light";
    if (root.dataset.theme === theme) return;
    root.dataset.theme = theme;
    for (const canvas of root.querySelectorAll("canvas")) canvas.dispatchEvent(new Event("aw-theme"));
  }

  // A theme's style sheet can arrive after the attribute that announces it.
  const themes = new MutationObserver(() => {
    for (const delay of [0, 500]) setTimeout(follow, delay);
  });
  for (const element of [document.documentElement, document.body])
    themes.observe(element, { attributes: true });
  // A widget is rendered before it is attached; its first size tells that it has a background.
  const attached = new ResizeObserver(follow);
  attached.observe(root);
  return {
    root,
    dispose() {
      themes.disconnect();
      attached.disconnect();
      root.remove();
    },
  };
}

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

// Builds elements. Strings always become text nodes, so a user's text is never read as markup.

export type Child = Node | string | number | null | undefined | false | Child[];

type Listeners = {
  [Name in keyof GlobalEventHandlersEventMap as `on${Name}`]?: (
    event: GlobalEventHandlersEventMap[Name],
  ) => void;
};

/** Attributes by their HTML names, `on…` listeners, and `style` by CSS property names. */
export type Attributes = Listeners & {
  style?: Record<string, string | number>;
  [name: string]: unknown;
};

function flatten(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return flatten(child);
    if (child === null || child === undefined || child === false) return [];
    return [typeof child === "number" ? String(child) : child];
  });
}

/** Replaces an element's children. */
export function fill(element: Element, ...children: Child[]): void {
  const fragment = document.createDocumentFragment();
  for (const child of flatten(children)) fragment.append(child);
  element.replaceChildren(fragment);
}

function dress<E extends HTMLElement | SVGElement>(element: E, attributes: Attributes, children: Child[]): E {
  const { style = {}, ...rest } = attributes;
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, String(value));
  for (const [name, value] of Object.entries(rest)) {
    if (value === null || value === undefined) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (typeof value !== "boolean" || name.startsWith("aria-"))
      element.setAttribute(name, String(value));
    else element.toggleAttribute(name, value);
  }
  if (children.length) fill(element, children);
  return element;
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return dress(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(label: Child, onclick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  return h("button", { type: "button", class: "aw-button", onclick, ...attributes }, label);
}

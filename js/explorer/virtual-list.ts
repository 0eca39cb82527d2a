import { type Child, h } from "../shared/dom";
import { refill } from "./parts";

interface Row {
  content: Child;
  selected?: boolean;
  hovered?: boolean;
  title?: string;
}

interface Options {
  label: string;
  rowHeight: number;
  row(position: number): Row;
  pick(position: number): void;
  hover?(position: number | null): void;
  /** Told which rows are in sight, `last` exclusive. */
  scrolled?(first: number, last: number): void;
}

/** A list of any length that holds elements for the rows in sight only, and reuses them. */
export class VirtualList {
  private readonly content = h("div");
  readonly element = h("div", { class: "aw-x-list", role: "listbox", tabindex: 0 }, this.content);
  private readonly sizes = new ResizeObserver(() => this.measure());
  private readonly name = `aw-x-${Math.random().toString(36).slice(2)}`;
  private length = 0;
  private first = 0;
  /** Of the visible part. Kept, because reading it between two writes would force a layout. */
  height = 0;

  constructor(private readonly options: Options) {
    this.element.ariaLabel = options.label;
    this.element.addEventListener("scroll", () => this.measure());
    this.element.addEventListener("pointerleave", () => options.hover?.(null));
    this.sizes.observe(this.element);
  }

  resize(length: number): void {
    this.length = length;
    this.content.style.height = `${length * this.options.rowHeight}px`;
  }

  draw(): void {
    const { rowHeight, row, scrolled } = this.options;
    const { content, element, length } = this;
    const shown = Math.max(0, Math.min(length - this.first, Math.ceil(this.height / rowHeight) + 1));
    while (content.children.length > shown) content.lastChild?.remove();
    while (content.children.length < shown) content.append(this.slot(content.children.length));
    element.removeAttribute("aria-activedescendant");
    for (const [index, slot] of ([...content.children] as HTMLElement[]).entries()) {
      const position = this.first + index;
      const { content, selected = false, hovered = false, title = "" } = row(position);
      slot.style.top = `${position * rowHeight}px`;
      Object.assign(slot, {
        title,
        ariaSelected: String(selected),
        ariaPosInSet: position + 1,
        ariaSetSize: length,
      });
      slot.classList.toggle("aw-x-hovered", hovered);
      if (selected) element.setAttribute("aria-activedescendant", slot.id);
      refill(slot, content);
    }
    if (this.height) scrolled?.(this.first, this.first + shown);
  }

  /** Scrolls as little as will bring a row, and the one after it, into sight. */
  reveal(position: number): void {
    const { element } = this;
    const { rowHeight } = this.options;
    const top = position * rowHeight;
    element.scrollTop = Math.min(
      top,
      Math.max(element.scrollTop, top + 2 * rowHeight - element.clientHeight),
    );
    this.measure();
  }

  dispose(): void {
    this.sizes.disconnect();
  }

  private measure(): void {
    this.height = this.element.clientHeight;
    this.first = Math.floor(this.element.scrollTop / this.options.rowHeight);
    this.draw();
  }

  private slot(index: number): HTMLElement {
    return h("div", {
      id: `${this.name}-${index}`,
      class: "aw-x-row",
      role: "option",
      style: { height: `${this.options.rowHeight}px` },
      onclick: () => this.options.pick(this.first + index),
      onpointermove: () => this.options.hover?.(this.first + index),
    });
  }
}

// A label that is a list of items, such as spans or boxes: each is drawn, and has a row that is linked to it.
import { batch, signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { NumberInput, RemoveButton, TypeSelect } from "./editor-parts";
import { tint } from "./parts";
import type { Name } from "./renderer";

/** Numbers, and then perhaps a type. */
type Item = (Name | undefined)[];

export class ItemList<Own extends Item> {
  readonly items = signal<Own[]>([]);
  /** The items as a drag that is under way would leave them, and the one that it holds. */
  readonly dragged = signal<[items: Own[], held: Own] | null>(null);
  readonly selected = signal(-1);
  readonly hovered = signal(-1);
  private readonly earlier: Own[][] = [];

  constructor(items: Own[]) {
    this.items.value = items;
  }

  get shown(): Own[] {
    return this.dragged.value?.[0] ?? this.items.value;
  }

  /** The attributes by which an item's row and its drawing are lit. */
  look(index: number) {
    return { "aria-current": index === this.selected.value, "data-hovered": index === this.hovered.value };
  }

  /** The same for one of `shown`. */
  shownLook(index: number) {
    const dragged = this.dragged.value;
    return dragged ? { "aria-current": dragged[0][index] === dragged[1] } : this.look(index);
  }

  keep(items: Own[], selected?: Own): void {
    this.earlier.push(this.items.value);
    this.show(items, selected);
  }

  endDrag(isKept: boolean): void {
    if (isKept && this.dragged.value) this.keep(...this.dragged.value);
    this.dragged.value = null;
  }

  replace(index: number, item: Own): void {
    this.keep(this.items.value.with(index, item), item);
  }

  remove(index: number): void {
    if (index >= 0) this.keep(this.items.value.toSpliced(index, 1));
  }

  /** Delete removes the selected item, and Ctrl+Z takes back a change. In a field, both edit its text. */
  onKeyDown = (event: KeyboardEvent): void => {
    if (event.target instanceof HTMLInputElement || this.dragged.value) return;
    const undoes = event.key === "z" && (event.ctrlKey || event.metaKey);
    if (undoes) this.show(this.earlier.pop() ?? this.items.value);
    else if (event.key === "Delete" || event.key === "Backspace") this.remove(this.selected.value);
    else return;
    event.preventDefault();
  };

  private show(items: Own[], selected?: Own): void {
    batch(() => {
      this.items.value = items;
      this.selected.value = selected ? items.indexOf(selected) : -1;
      this.hovered.value = -1;
    });
  }
}

/** Scrolls `area` as little as will show the start of `part`. `scrollIntoView` would move the notebook too. */
export function reveal(part: Element | null | undefined, area: Element | null, margin: number): void {
  if (!part || !area) return;
  const [own, around] = [part.getBoundingClientRect(), area.getBoundingClientRect()];
  area.scrollBy(0, Math.min(own.top - around.top - margin, Math.max(0, own.bottom - around.bottom + margin)));
}

interface RowsProps<Own extends Item> {
  list: ItemList<Own>;
  noun: string;
  /** What the item's numbers are called. */
  fields: string[];
  vocabulary: Name[];
  faultOf(item: Own): string | undefined;
  describe?(item: Own): ComponentChildren;
}

export function Rows<Own extends Item>({ list, noun, fields, vocabulary, ...told }: RowsProps<Own>) {
  const area = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => reveal(area.current?.querySelector("[aria-current=true]"), area.current, 0),
    [list.selected.value],
  );
  // Rows wait for a drag's end, since a long list would slow it.
  const rows = list.items.value.map((item, index) => {
    const set = (part: number) => (value: Name) => list.replace(index, item.with(part, value) as Own);
    const [type, fault] = [item[fields.length], told.faultOf(item)];
    return (
      <div
        role="group"
        aria-label={`${noun} ${index + 1}`}
        tabIndex={-1}
        style={tint(type, vocabulary)}
        {...list.look(index)}
        onFocusIn={() => (list.selected.value = index)}
        onPointerEnter={() => (list.hovered.value = index)}
        onPointerLeave={() => (list.hovered.value = -1)}
      >
        <b class="aw-k-count">{index + 1}</b>
        {fields.map((field, part) => (
          <NumberInput label={field} value={item[part] as number} invalid={!!fault} onChange={set(part)} />
        ))}
        <TypeSelect value={type} vocabulary={vocabulary} onChange={set(fields.length)} />
        <span class={fault ? "aw-k-grow aw-error" : "aw-k-grow"} title={fault} dir="auto">
          {fault ?? told.describe?.(item)}
        </span>
        <RemoveButton thing={`this ${noun.toLowerCase()}`} onClick={() => list.remove(index)} />
      </div>
    );
  });
  return (
    <div>
      <div class="aw-k-fields" aria-hidden="true" hidden={!rows.length}>
        {fields.map((field) => (
          <span>{field}</span>
        ))}
      </div>
      <div ref={area} class="aw-k-list">
        {rows}
      </div>
    </div>
  );
}

/** What is wrong with the first item that has something wrong, under its row's number. */
export function firstProblem<Own>(noun: string, items: Own[], problemOf: (item: Own) => string | undefined) {
  const index = items.findIndex(problemOf);
  return index < 0 ? undefined : `${noun} ${index + 1} ${problemOf(items[index])}.`;
}

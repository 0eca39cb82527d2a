import { useSignal } from "@preact/signals";
import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useSize } from "../shared/hooks";

export interface Row {
  content: ComponentChildren;
  selected?: boolean;
  hovered?: boolean;
  title?: string;
}

interface Props {
  element: RefObject<HTMLDivElement | null>;
  label: string;
  length: number;
  rowHeight: number;
  row(position: number): Row;
  /** Whenever any of these changes, the row at `position` and the one after it are brought into sight. */
  reveal: [position: number, ...occasion: unknown[]];
  onPick(position: number): void;
  onHover?(position: number | null): void;
  onKeyDown?(event: KeyboardEvent): void;
  /** Told which rows are in sight, `last` exclusive. */
  onShow?(first: number, last: number): void;
}

/** A list of any length that holds elements for the rows in sight only. */
export function VirtualList({ element, length, rowHeight, reveal, onHover, ...props }: Props) {
  const name = useRef(`aw-x-${Math.random().toString(36).slice(2)}`).current;
  const [, height] = useSize(element);
  const top = useSignal(0);
  const revealed = useRef("");
  const measure = () => (top.value = Math.floor((element.current?.scrollTop ?? 0) / rowHeight));
  const first = top.value;
  const shown = Math.max(0, Math.min(length - first, Math.ceil(height / rowHeight) + 1));

  useLayoutEffect(() => {
    const list = element.current;
    if (!list || !height) return;
    if (revealed.current !== String(reveal)) {
      revealed.current = String(reveal);
      const start = reveal[0] * rowHeight;
      list.scrollTop = Math.min(start, Math.max(list.scrollTop, start + 2 * rowHeight - height));
      if (measure() !== first) return;
    }
    props.onShow?.(first, first + shown);
  });

  const rows = Array.from({ length: shown }, (_, index) => ({
    at: first + index,
    ...props.row(first + index),
  }));
  const active = rows.find((row) => row.selected);
  return (
    <div
      ref={element}
      class="aw-x-list"
      role="listbox"
      tabIndex={0}
      aria-label={props.label}
      aria-activedescendant={active && `${name}-${active.at}`}
      onScroll={measure}
      onKeyDown={props.onKeyDown}
      onPointerLeave={() => onHover?.(null)}
    >
      <div style={{ height: `${length * rowHeight}px` }}>
        {rows.map(({ at, content, selected = false, hovered, title }) => (
          // biome-ignore lint/a11y/useFocusableInteractive: the list has the focus, and names its active row
          <div
            key={at}
            id={`${name}-${at}`}
            class={hovered ? "aw-x-row aw-x-hovered" : "aw-x-row"}
            role="option"
            title={title}
            aria-selected={selected}
            aria-posinset={at + 1}
            aria-setsize={length}
            style={{ top: `${at * rowHeight}px`, height: `${rowHeight}px` }}
            onClick={() => props.onPick(at)}
            onPointerMove={() => onHover?.(at)}
          >
            {content}
          </div>
        ))}
      </div>
    </div>
  );
}

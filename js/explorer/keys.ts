import { clamp } from "../shared/format";
import type { Store } from "./store";

/** What keys need from the panels. */
export interface Controls {
  store: Store;
  /** Label indices as the cards lie. */
  order(): number[];
  editable: boolean;
  search(): void;
  help(): void;
}

interface Key {
  /** `KeyboardEvent.key` values; "Ctrl+" also stands for ⌘. */
  keys: string[];
  shown: string[];
  does: string;
  /** Works in every view, not only among the answers. */
  anywhere?: true;
  /** Repeats while held. A held key must never mark a run of tasks unseen. */
  repeats?: true;
  act(controls: Controls, which: number): void;
}

function choose({ store, order }: Controls, position: number): void {
  store.update({ chosen: order()[clamp(position, 0, order().length - 1)] });
}

export const KEYS: Key[] = [
  {
    keys: ["ArrowUp", "ArrowDown", "k", "j"],
    shown: ["↑", "↓"],
    does: "Previous or next task (also K, J)",
    repeats: true,
    act: ({ store }, which) => store.step(which % 2 ? 1 : -1),
  },
  {
    keys: ["ArrowLeft", "ArrowRight", "h", "l"],
    shown: ["←", "→"],
    does: "Previous or next label (also H, L)",
    repeats: true,
    act: (controls, which) =>
      choose(controls, controls.order().indexOf(controls.store.inHand.index) + (which % 2 ? 1 : -1)),
  },
  { keys: [..."123456789"], shown: ["1", "9"], does: "Go to the first to ninth label", act: choose },
  {
    keys: ["g"],
    shown: ["G"],
    does: "Mark the outlined label as gold",
    act: ({ store }) => store.mark(store.inHand),
  },
  {
    keys: ["Enter"],
    shown: ["Enter"],
    does: "Mark it, and go to the next task",
    act({ store }) {
      if (!store.canMark) return;
      store.mark(store.inHand);
      store.step(1);
    },
  },
  {
    keys: ["e"],
    shown: ["E"],
    does: "Edit it into a correction",
    act: ({ store, editable }) => editable && store.canMark && store.update({ editing: store.inHand.index }),
  },
  { keys: ["u"], shown: ["U"], does: "Unmark the task", act: ({ store }) => store.change("unmark") },
  {
    keys: ["z", "Ctrl+z"],
    shown: ["Z"],
    does: "Undo",
    anywhere: true,
    act: ({ store }) => store.change("undo"),
  },
  {
    keys: ["y", "Z", "Ctrl+y", "Ctrl+Z"],
    shown: ["Y"],
    does: "Redo",
    anywhere: true,
    act: ({ store }) => store.change("redo"),
  },
  {
    keys: ["t", "q", "s"],
    shown: ["T", "Q", "S"],
    does: "Tasks, queue, spot check",
    act: ({ store }, which) => store.arrange({ mode: (["tasks", "queue", "spot"] as const)[which] }),
  },
  { keys: ["/"], shown: ["/"], does: "Search", act: ({ search }) => search() },
  {
    keys: ["Escape"],
    shown: ["Esc"],
    does: "Show all workers' tasks again",
    act: ({ store }) => store.frame.list.worker !== null && store.filter(null),
  },
  { keys: ["?"], shown: ["?"], does: "This help", anywhere: true, act: ({ help }) => help() },
];

export function pressKey(event: KeyboardEvent, controls: Controls): void {
  const target = event.target as HTMLElement;
  const { store } = controls;
  if (event.defaultPrevented || event.altKey || store.editing !== null) return;
  if (target.matches("input, textarea, select, audio")) return;
  // Enter presses a control that was reached by Tab. One that was merely clicked has had its turn.
  if (event.key === "Enter" && (event.shiftKey || target.matches("button, summary, a"))) return;
  const letter = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
  const name = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + letter;
  const key = KEYS.find(({ keys }) => keys.includes(name));
  if (!key || (store.view !== "answers" && !key.anywhere)) return;
  event.preventDefault();
  if (key.repeats || !event.repeat) key.act(controls, key.keys.indexOf(name));
}

import { clamp } from "../shared/format";
import type { ExplorerState } from "./state";

type Action = (state: ExplorerState, which: number) => unknown;

const LISTS = ["tasks", "queue", "spot"] as const;
const direction = (which: number) => (which % 2 ? 1 : -1);

const choose: Action = ({ order, chosen }, position) =>
  (chosen.value = order.value[clamp(position, 0, order.value.length - 1)]);

const turn: Action = (state, which) =>
  choose(state, state.order.value.indexOf(state.inHand.value.index) + direction(which));

const markAndStep: Action = (state) => {
  if (!state.canMark) return;
  state.mark(state.inHand.value);
  state.step(1);
};

const step: Action = (state, which) => state.step(direction(which));
const undo: Action = (state) => state.change("undo");
const redo: Action = (state) => state.change("redo");
const help: Action = (state) => (state.help.value = !state.help.value);
const unfilter: Action = (state) => state.filtered.value !== null && state.filter(null);
const showList: Action = (state, which) => state.arrange({ mode: LISTS[which] });

/** `keys` are `KeyboardEvent.key` values, and "Ctrl+" also stands for ⌘. An action is told which one it was. */
export const KEYS: [keys: string, shown: string, does: string, action: Action][] = [
  ["ArrowUp ArrowDown k j", "↑ ↓", "Previous or next task (also K, J)", step],
  ["ArrowLeft ArrowRight h l", "← →", "Previous or next label (also H, L)", turn],
  ["1 2 3 4 5 6 7 8 9", "1 9", "Go to the first to ninth label", choose],
  ["g", "G", "Mark the outlined label as gold", (state) => state.mark(state.inHand.value)],
  ["Enter", "Enter", "Mark it, and go to the next task", markAndStep],
  ["e", "E", "Edit it into a correction", (state) => state.canMark && state.edit(state.inHand.value)],
  ["u", "U", "Unmark the task", (state) => state.change("unmark")],
  ["z Ctrl+z", "Z", "Undo", undo],
  ["y Z Ctrl+y Ctrl+Z", "Y", "Redo", redo],
  ["t q s", "T Q S", "Tasks, queue, spot check", showList],
  ["/", "/", "Search", (state) => state.startSearch()],
  ["Escape", "Esc", "Show all workers' tasks again", unfilter],
  ["?", "?", "This help", help],
];
/** The others work only among the answers. */
const IN_EVERY_VIEW = [undo, redo, help];
/** A held key must never mark a run of tasks unseen. */
const REPEATING = [step, turn];

export function pressKey(event: KeyboardEvent, state: ExplorerState): void {
  const target = event.target as HTMLElement;
  if (event.defaultPrevented || event.altKey || state.editing.value !== null) return;
  if (target.matches("input, textarea, select, audio")) return;
  // Enter presses a control that was reached by Tab. One that was merely clicked has had its turn.
  if (event.key === "Enter" && (event.shiftKey || target.matches("button, summary, a"))) return;
  const letter = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
  const name = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + letter;
  for (const [keys, , , action] of KEYS) {
    const which = keys.split(" ").indexOf(name);
    if (which < 0 || (state.view.value !== "answers" && !IN_EVERY_VIEW.includes(action))) continue;
    event.preventDefault();
    if (REPEATING.includes(action) || !event.repeat) action(state, which);
  }
}

// What the panels share: Python's latest frame, what the reviewer points at, and what they can do.
import type { Request } from "../shared/client";
import type { Findings, Frame, Label, Listing, Setup } from "./records";

export type View = "answers" | "quality" | "cards";

/** "change": anything but the pointer, which moves too often for every panel to follow. */
type Topic = "change" | "pointer";

/** After this long without a reply, the reviewer is told that the kernel is not answering. */
const PATIENCE_MS = 2000;

export class Store {
  view: View = "answers";
  findings: Findings = {};
  /** The label under the pointer, and the worker. */
  hovered: { label: number | null; worker: number | null } = { label: null, worker: null };
  /** The label that keys act on; null for the answer. */
  chosen: number | null = null;
  /** The label that a correction started from. */
  editing: number | null = null;
  /** A mark that Python has not confirmed yet. */
  pending: { task: number; label: number } | null = null;
  problem: string | null = null;
  overdue = 0;
  private moving = 0;
  private readonly listeners: Record<Topic, (() => void)[]> = { change: [], pointer: [] };

  constructor(
    readonly setup: Setup,
    public frame: Frame,
    readonly request: Request,
  ) {}

  on(topic: Topic, listener: () => void): void {
    this.listeners[topic].push(listener);
  }

  update(
    changes: Partial<Pick<Store, "view" | "findings" | "chosen" | "editing" | "pending" | "problem">> = {},
  ): void {
    Object.assign(this, changes);
    for (const listener of [...this.listeners.change, ...this.listeners.pointer]) listener();
  }

  receive(frame: Frame): void {
    const moved = frame.task.code !== this.frame.task.code;
    this.frame = frame;
    if (moved || this.hovered.label === frame.task.labels.length) this.hovered.label = null;
    if (this.chosen === frame.task.labels.length) this.chosen = null;
    this.update(moved ? { chosen: null, editing: null } : {});
  }

  hover(label: number | null, worker: number | null = null): void {
    if (label === this.hovered.label && worker === this.hovered.worker) return;
    this.hovered = { label, worker };
    for (const listener of this.listeners.pointer) listener();
  }

  /** The label that keys act on. */
  get inHand(): Label {
    const { labels, answer } = this.frame.task;
    return labels[this.chosen ?? answer];
  }

  /** The task's annotations that the pointer is on, directly or through their worker. */
  get hoveredRows(): number[] {
    const { labels, workers } = this.frame.task;
    const { label, worker } = this.hovered;
    if (worker !== null) return [...workers.keys()].filter((row) => workers[row] === worker);
    return label === null ? [] : labels[label].rows;
  }

  /** A request on the reviewer's behalf: a failure or a long wait shows in the widget. True if it worked. */
  async act(name: string, payload: object = {}): Promise<boolean> {
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      this.overdue++;
      this.update();
    }, PATIENCE_MS);
    const problem = await this.request(name, payload).then(
      () => null,
      (error: Error) => error.message,
    );
    clearTimeout(timer);
    if (late) this.overdue--;
    // Marking and moving on are two requests, and the second must not wipe the first one's failure.
    if (problem || late) this.update({ problem: problem ?? this.problem });
    return !problem;
  }

  select(task: number): Promise<void> {
    return this.move("select", { task });
  }

  step(by: number): Promise<void> {
    return this.move("step", { by });
  }

  arrange(changes: Partial<Pick<Listing, "mode" | "sort" | "search">>): Promise<void> {
    return this.move("arrange", changes);
  }

  filter(worker: number | null): Promise<void> {
    return this.move("filter", { worker });
  }

  /** While another task is on its way, a mark would land on one that the reviewer has already left. */
  get canMark(): boolean {
    return this.moving === 0;
  }

  isGold(label: Label): boolean {
    return this.frame.task.goldAt !== null && label.index === this.frame.task.answer;
  }

  async mark(label: Label): Promise<boolean> {
    if (!this.canMark) return false;
    if (this.isGold(label)) return true;
    const pending = { task: this.frame.task.code, label: label.index };
    const marked = this.act("mark", { task: pending.task, row: label.rows[0] });
    this.update({ pending, problem: null });
    await marked;
    if (this.pending === pending) this.update({ pending: null });
    return marked;
  }

  /** Changes the gold in another way than by marking an annotation. */
  change(name: "unmark" | "undo" | "redo"): void {
    if (!this.canMark) return;
    this.update({ problem: null });
    this.act(name, name === "unmark" ? { task: this.frame.task.code } : {});
  }

  private async move(name: string, payload: object): Promise<void> {
    this.moving++;
    await this.act(name, payload);
    this.moving--;
  }
}

/** Calls `draw` only when its inputs differ from the last time, so that a frame never eats a click. */
export function whenChanged<Inputs extends unknown[]>(
  draw: (...inputs: Inputs) => void,
): (...inputs: Inputs) => void {
  let drawn = "";
  return (...inputs) => {
    const now = JSON.stringify(inputs);
    if (now === drawn) return;
    drawn = now;
    draw(...inputs);
  };
}

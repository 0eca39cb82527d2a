// What the panels share: Python's latest frame, what the reviewer points at, and what they can do.
import { batch, computed, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import { CardsState } from "../cards/state";
import { rendererFor } from "../kinds";
import type { Renderer } from "../kinds/renderer";
import type { Client } from "../shared/client";
import type { Arrangement, Findings, Frame, Label, Requests, Setup, Task } from "./records";

export type View = "answers" | "quality" | "cards";

export interface Props {
  state: ExplorerState;
}

const NO_ROWS: number[] = [];

/** The old value if the new one is equal to it, so that nothing that shows it is rendered again. */
const reuse = <Value>(old: Value, now: Value) => (JSON.stringify(old) === JSON.stringify(now) ? old : now);

function bestFirst({ labels, errors, answer }: Task): number[] {
  const error = labels.map(({ rows, index }) =>
    index === answer ? -1 : Math.min(...rows.map((row) => errors[row])),
  );
  return labels.map(({ index }) => index).sort((a, b) => error[a] - error[b]);
}

export class ExplorerState {
  private readonly frame: Signal<Frame>;
  readonly renderer: Renderer<unknown>;
  readonly cards: CardsState;
  readonly fit = computed(() => this.frame.value.fit);
  readonly task = computed(() => this.frame.value.task);
  readonly list = computed(() => this.frame.value.list);
  readonly status = computed(() => this.frame.value.status);
  readonly code = computed(() => this.task.value.code);
  readonly labels = computed(() => this.task.value.labels);
  readonly answer = computed(() => this.labels.value[this.task.value.answer]);
  /** The worker whose tasks alone are listed. */
  readonly filtered = computed(() => this.list.value.worker);

  readonly view = signal<View>("answers");
  readonly help = signal(false);
  /** Set to a selector to ask that control of the task list to take the focus. */
  readonly focus = signal("");
  /** Label indices, as their cards lie. */
  readonly order = signal<number[]>([]);
  pointerOnLabels = false;
  readonly hoveredLabel = signal<number | null>(null);
  readonly hoveredWorker = signal<number | null>(null);
  /** The outlined label's index; null for the answer. */
  readonly chosen = signal<number | null>(null);
  /** The label that a correction started from. */
  readonly editing = signal<Label | null>(null);
  /** A mark that Python has not confirmed yet. */
  readonly pending = signal<{ task: number; label: number } | null>(null);
  private moving = 0;

  /** The label that keys act on. */
  readonly inHand = computed(() => this.labels.value[this.chosen.value ?? -1] ?? this.answer.value);
  /** The task's annotations that the pointer is on, directly or through their worker. */
  readonly hoveredRows = computed(() => {
    const worker = this.hoveredWorker.value;
    return worker !== null
      ? this.rowsOf(worker)
      : (this.labels.value[this.hoveredLabel.value ?? -1]?.rows ?? NO_ROWS);
  });
  readonly hoveredLabels = computed(() =>
    this.labels.value.filter(
      ({ index, rows }) =>
        index === this.hoveredLabel.value || rows.some((row) => this.hoveredRows.value.includes(row)),
    ),
  );

  constructor(
    readonly setup: Setup,
    frames: ReadonlySignal<Frame>,
    readonly findings: ReadonlySignal<Findings>,
    readonly client: Client<Requests>,
  ) {
    this.renderer = rendererFor(setup.renderer);
    this.cards = new CardsState((name, payload) => client.send(`cards.${name}`, payload), this.select);
    this.frame = signal(frames.value);
    this.order.value = bestFirst(frames.value.task);
    frames.subscribe((frame) => batch(() => this.receive(frame)));
  }

  private receive({ fit, task, list, status }: Frame): void {
    const old = this.frame.value;
    const moved = task.code !== old.task.code;
    const labels = moved ? task.labels : reuse(old.task.labels, task.labels);
    if (moved) this.chosen.value = this.editing.value = this.hoveredLabel.value = null;
    if (this.chosen.value === labels.length) this.chosen.value = null;
    if (labels !== old.task.labels || task.answer !== old.task.answer || !task.goldAt !== !old.task.goldAt) {
      // A refit does not move the cards under the reviewer's hand; the next visit sorts them again.
      const touched = !moved && (this.chosen.value !== null || task.goldAt || this.pointerOnLabels);
      const kept = touched ? this.order.value.filter((index) => index < labels.length) : [];
      this.order.value = [...bestFirst(task).filter((index) => !kept.includes(index)), ...kept];
    }
    this.frame.value = {
      fit: fit.number === old.fit.number ? old.fit : fit,
      task: { ...task, labels, source: moved ? task.source : old.task.source },
      list: reuse(old.list, list),
      status: reuse(old.status, status),
    };
  }

  rowsOf(worker: number | null): number[] {
    const { workers } = this.task.value;
    return [...workers.keys()].filter((row) => workers[row] === worker);
  }

  isGold(label: Label): boolean {
    return this.task.value.goldAt !== null && label.index === this.task.value.answer;
  }

  hover(label: number | null, worker: number | null = null): void {
    this.hoveredLabel.value = label;
    this.hoveredWorker.value = worker;
  }

  select = (task: number) => this.move(this.client.act("select", { task }));
  step = (by: number) => this.move(this.client.act("step", { by }));
  arrange = (changes: Arrangement) => this.move(this.client.act("arrange", changes));
  filter = (worker: number | null) => this.move(this.client.act("filter", { worker }));

  async startSearch(): Promise<void> {
    if (this.list.value.mode !== "tasks") await this.arrange({ mode: "tasks" });
    this.focus.value = "input";
  }

  openCard(worker: number): void {
    this.view.value = "cards";
    this.cards.listing.showWorker(worker);
  }

  /** While another task is on its way, a mark would land on one that the reviewer has already left. */
  get canMark(): boolean {
    return this.moving === 0;
  }

  edit(label: Label): void {
    if (this.renderer.Editor) this.editing.value = label;
  }

  async mark(label: Label): Promise<void> {
    if (!this.canMark || this.isGold(label)) return;
    const pending = { task: this.code.value, label: label.index };
    this.pending.value = pending;
    this.client.problem.value = null;
    await this.client.act("mark", { task: pending.task, row: label.rows[0] });
    if (this.pending.value === pending) this.pending.value = null;
  }

  /** Changes the gold in another way than by marking an annotation. */
  change = (name: "unmark" | "undo" | "redo"): void => {
    if (!this.canMark) return;
    this.client.problem.value = null;
    if (name === "unmark") this.client.act(name, { task: this.code.value });
    else this.client.act(name);
  };

  private async move(reply: Promise<boolean>): Promise<void> {
    this.view.value = "answers";
    this.moving++;
    await reply;
    this.moving--;
  }
}

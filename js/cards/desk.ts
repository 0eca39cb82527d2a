// What the reader has opened and marked. It outlives every refit, so nothing closes under their hands.
import type { Request } from "../shared/client";
import type { Cluster, Example, Overview } from "./records";

export interface Backend {
  request: Request;
  /** Shows a task elsewhere; examples offer it only if this is given. */
  openTask?(task: number): void;
}

export const MEMBERS_A_PAGE = 50;

export class Desk {
  overview!: Overview;
  /** The members fetched so far of clusters that are opened in full. */
  readonly members = new Map<string, Example[]>();
  /** Examples whose mark the model has not taken in yet. */
  readonly pending = new Map<number, "sending" | "refitting">();
  /** The example whose true class is being chosen. */
  choosing: number | null = null;
  private readonly opened = new Map<string, boolean>();

  constructor(
    readonly backend: Backend,
    readonly redraw: (focus?: string) => void,
    readonly say: (text: string, isError?: boolean) => void,
    private readonly refresh: () => void,
  ) {}

  isOpen(key: string, atFirst = false): boolean {
    if (!this.opened.has(key)) this.opened.set(key, atFirst);
    return this.opened.get(key) === true;
  }

  toggle(key: string): void {
    this.opened.set(key, !this.opened.get(key));
    this.redraw();
  }

  /** Runs a request; if it fails, says why and gives undefined. */
  async ask<Reply>(name: string, payload: object = {}): Promise<Reply | undefined> {
    try {
      return await this.backend.request<Reply>(name, payload);
    } catch (error) {
      this.say((error as Error).message, true);
    }
  }

  async showMembers(cluster: Cluster): Promise<void> {
    await this.fetchMembers(cluster.id, (this.members.get(cluster.id)?.length ?? 0) + MEMBERS_A_PAGE);
    this.redraw();
  }

  async refreshMembers(): Promise<void> {
    await Promise.all(
      [...this.members].map(([id, shown]) => this.fetchMembers(id, Math.max(shown.length, MEMBERS_A_PAGE))),
    );
  }

  /** Sends "mark" or "unmark". The example looks pending at once, as a running cell can delay the reply. */
  async decide(name: "mark" | "unmark", example: Example, verdict: object = {}): Promise<void> {
    this.choosing = null;
    this.pending.set(example.id, "sending");
    this.redraw();
    const outcome = await this.ask<string>(name, { example: example.id, ...verdict });
    if (outcome === undefined) this.pending.delete(example.id);
    else {
      this.pending.set(example.id, "refitting");
      this.say(outcome);
    }
    this.redraw();
    this.refresh();
  }

  private async fetchMembers(cluster: string, count: number): Promise<void> {
    const members = await this.ask<Example[]>("members", { cluster, count });
    if (members?.length) this.members.set(cluster, members);
    else if (members) this.members.delete(cluster);
  }
}

// A list of cards that builds, fetches and redraws only those in sight, so thousands stay quick.
import { button, type Child, fill, h } from "../shared/dom";
import type { Desk } from "./desk";
import type { Card } from "./records";
import { refill } from "./redraw";

const CARDS_A_PAGE = 12;

export class Deck {
  readonly element = h("div", { class: "aw-c-deck" });
  private readonly cards = new Map<number, Card>();
  /** Workers whose card is that of the current fit, or is on its way. */
  private fresh = new Set<number>();
  private workers: number[] = [];
  private readonly shells = new Map<Element, number>();
  private readonly inSight = new Set<Element>();
  private readonly watcher: IntersectionObserver;
  private readonly more = button("Show more workers", () => this.extend());

  constructor(
    scroller: HTMLElement,
    private readonly desk: Desk,
    private readonly content: (worker: number, card: Card | undefined) => Child,
  ) {
    this.watcher = new IntersectionObserver((changes) => this.look(changes), {
      root: scroller,
      rootMargin: "400px 0px",
    });
  }

  /** Takes cards that came without being asked for. They are fetched again once in sight. */
  preload(cards: Card[]): void {
    for (const card of cards) this.cards.set(card.worker, card);
  }

  show(workers: number[]): void {
    this.watcher.disconnect();
    this.shells.clear();
    this.inSight.clear();
    this.workers = workers;
    fill(this.element, this.more);
    this.extend();
  }

  draw(): void {
    for (const shell of this.inSight) this.drawCard(shell);
  }

  /** Fetches the cards in sight anew, and the others when they come into sight. */
  async refresh(): Promise<void> {
    this.fresh = new Set();
    await this.fetch();
  }

  dispose(): void {
    this.watcher.disconnect();
  }

  private drawCard(shell: Element): void {
    const worker = this.shells.get(shell) as number;
    refill(shell, this.content(worker, this.cards.get(worker)));
  }

  private extend(): void {
    for (const worker of this.workers.slice(this.shells.size, this.shells.size + CARDS_A_PAGE)) {
      const name = this.desk.overview.names[worker];
      const shell = h("article", { class: "aw-c-card", "aria-label": name, "data-keys": `card ${worker}` });
      this.shells.set(shell, worker);
      this.drawCard(shell);
      this.more.before(shell);
      this.watcher.observe(shell);
    }
    this.more.hidden = this.shells.size === this.workers.length;
    this.watcher.observe(this.more);
  }

  private async look(changes: IntersectionObserverEntry[]): Promise<void> {
    for (const { target, isIntersecting } of changes) {
      if (target === this.more && isIntersecting) this.extend();
      else if (isIntersecting && this.shells.has(target)) this.inSight.add(target);
      else this.inSight.delete(target);
    }
    if (await this.fetch()) this.desk.redraw();
  }

  private async fetch(): Promise<boolean> {
    const { fresh } = this;
    const inSight = [...this.inSight].map((shell) => this.shells.get(shell) as number);
    const workers = inSight.filter((worker) => !fresh.has(worker));
    if (!workers.length) return false;
    for (const worker of workers) fresh.add(worker);
    this.preload((await this.desk.ask<Card[]>("cards", { workers })) ?? []);
    return true;
  }
}

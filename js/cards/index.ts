// Worker cards: what each worker gets wrong. This component knows nothing of Jupyter.
import "./cards.css";
import { button, fill, h } from "../shared/dom";
import { count } from "../shared/format";
import { type CardActions, cardContent } from "./card";
import { Deck } from "./deck";
import { type Backend, Desk } from "./desk";
import { ORDERS, sortWorkers } from "./order";
import type { Cluster, Opening, Overview } from "./records";
import { betweenClicks, keepingFocus, refill } from "./redraw";
import { teamContent } from "./team";

const VIEWS = ["Workers", "Team", "Compare"] as const;
type View = (typeof VIEWS)[number];

/** A fit sends many frames a second; cards need far fewer. */
const REFRESH_GAP_MS = 300;
const TYPING_PAUSE_MS = 150;
const MESSAGE_MS = 6000;

class WorkerCards {
  private readonly desk: Desk;
  private readonly deck: Deck;
  private view: View = "Workers";
  /** The workers as last sorted. A refit never reorders them; the reader does. */
  private sorted: number[] = [];
  private matches: Set<number> | null = null;
  private compared: number[] = [];
  private team?: Cluster[];
  private readonly uncopied = new Map<number, string>();
  private refreshing = false;
  private outdated = false;
  private typing?: number;
  private fading?: number;

  private readonly tabs = h("div", {
    class: "aw-tabs",
    role: "tablist",
    onkeydown: (event) => this.turn(event),
  });
  private readonly search = h("input", {
    class: "aw-input",
    type: "search",
    placeholder: "Worker or word",
    "aria-label": "Search for a worker, or a word that they got wrong",
    oninput: () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.find(), TYPING_PAUSE_MS);
    },
  });
  private readonly order = h(
    "select",
    { class: "aw-input", "aria-label": "Sort by", onchange: () => this.sort() },
    Object.keys(ORDERS).map((name) => h("option", {}, name)),
  );
  private readonly sortAgain = button("Sort again", () => this.sort(), {
    title: "The refit changed the order. Cards stay in place until you sort again.",
  });
  private readonly tally = h("span", { class: "aw-muted" });
  private readonly tools = h("div", { class: "aw-c-tools" });
  private readonly notes = h("div", { class: "aw-c-notes" });
  private readonly shared = h("section", { class: "aw-c-team aw-c-clusters" });
  private readonly scroller = h("div", { class: "aw-c-scroller", role: "tabpanel" });
  private readonly message = h("div", { class: "aw-c-message", role: "status" });
  private readonly root = h(
    "div",
    { class: "aw-c" },
    h("div", { class: "aw-c-toolbar" }, this.tabs, this.tools),
    this.scroller,
    this.message,
  );
  private readonly draw = betweenClicks(this.root, (focus) => this.drawNow(focus));
  /** A refresh that was put off while the cards were hidden happens when they get a size. */
  private readonly shown = new ResizeObserver(() => this.outdated && this.refresh());

  constructor(element: HTMLElement, backend: Backend, opening?: Opening) {
    this.desk = new Desk(
      backend,
      this.draw,
      (text, isError) => this.say(text, isError),
      () => this.refresh(),
    );
    this.deck = new Deck(this.scroller, this.desk, (worker, card) =>
      cardContent(worker, card, this.desk, this.actions(worker)),
    );
    fill(this.notes, "Waiting for the kernel…");
    fill(this.scroller, this.notes, this.deck.element, this.shared);
    element.append(this.root);
    this.shown.observe(this.root);
    if (opening) {
      this.team = opening.team;
      this.deck.preload(opening.cards);
      this.take(opening.overview);
    }
    this.refresh();
  }

  /** Brings what is in sight up to date with the model. Call it as often as you like. */
  async refresh(): Promise<void> {
    this.outdated = true;
    if (this.refreshing || !this.root.offsetWidth) return;
    this.refreshing = true;
    this.outdated = false;
    const { desk } = this;
    const sent = [...desk.pending].filter(([, stage]) => stage === "refitting");
    const [overview] = await Promise.all([
      desk.ask<Overview>("overview"),
      this.deck.refresh(),
      desk.refreshMembers(),
      this.view === "Team" && this.fetchTeam(),
    ]);
    if (!overview || overview.has_all_marks) for (const [example] of sent) desk.pending.delete(example);
    if (overview) this.take(overview);
    await new Promise((resume) => setTimeout(resume, REFRESH_GAP_MS));
    this.refreshing = false;
    if (this.outdated) this.refresh();
  }

  showWorker(worker: number): void {
    if (!this.desk.overview) {
      this.matches = new Set([worker]);
      return;
    }
    this.search.value = this.desk.overview.names[worker];
    this.matches = new Set([worker]);
    this.open("Workers");
    this.search.focus({ preventScroll: true });
  }

  dispose(): void {
    this.deck.dispose();
    this.shown.disconnect();
    this.root.remove();
  }

  private take(overview: Overview): void {
    this.desk.overview = overview;
    if (this.sorted.length) this.draw();
    else {
      for (const worker of this.matches ?? []) this.search.value = overview.names[worker];
      this.sort();
    }
  }

  private sort(): void {
    this.sorted = sortWorkers(this.desk.overview, this.order.value);
    if (this.sortAgain.matches(":focus")) this.order.focus();
    this.open("Workers");
  }

  private async find(): Promise<void> {
    const text = this.search.value.trim();
    const show = (workers: number[] | null) => {
      this.matches = workers && new Set(workers);
      if (this.view === "Workers") this.open("Workers");
    };
    if (!text) return show(null);
    // Names are matched here, which needs no kernel; Python adds those who got such a word wrong.
    const { names } = this.desk.overview;
    const named = this.sorted.filter((worker) => names[worker].toLowerCase().includes(text.toLowerCase()));
    if (named.length) show(named);
    const found = await this.desk.ask<number[]>("search", { text });
    if (found && text === this.search.value.trim() && (!named.length || found.length > named.length))
      show(found);
  }

  private async fetchTeam(): Promise<void> {
    this.team = (await this.desk.ask<Cluster[]>("team")) ?? this.team;
  }

  private listed(): number[] {
    return this.sorted.filter((worker) => this.matches?.has(worker) ?? true);
  }

  private open(view: View): void {
    this.view = view;
    this.root.dataset.view = view;
    if (view === "Compare") this.compared = [...new Set([...this.compared, ...this.sorted])].slice(0, 2);
    if (view === "Team") this.fetchTeam().then(() => this.draw());
    this.deck.show({ Workers: this.listed(), Team: [], Compare: this.compared }[view]);
    const tools = { Workers: () => [this.tally, this.sortAgain, this.search, this.order], Team: () => [] };
    const wanted = view === "Compare" ? this.pickers() : tools[view]();
    // Putting the search box back would take the caret out of it.
    if (wanted[0] !== this.tools.firstChild) keepingFocus(this.tools, () => fill(this.tools, wanted));
    this.scroller.scrollTop = 0;
    this.draw();
  }

  private pickers(): HTMLElement[] {
    return this.compared.map((chosen, side) =>
      h(
        "select",
        {
          class: "aw-input",
          "aria-label": side ? "Second worker" : "First worker",
          "data-key": `side ${side}`,
          onchange: (event) => {
            this.compared[side] = Number((event.target as HTMLSelectElement).value);
            this.open("Compare");
          },
        },
        this.desk.overview.names.map(
          (name, value) =>
            value !== this.compared[1 - side] && h("option", { value, selected: value === chosen }, name),
        ),
      ),
    );
  }

  private turn(event: KeyboardEvent): void {
    const step = { ArrowLeft: VIEWS.length - 1, ArrowRight: 1 }[event.key];
    if (!step) return;
    this.open(VIEWS[(VIEWS.indexOf(this.view) + step) % VIEWS.length]);
    this.draw(`tab ${this.view}`);
  }

  private actions(worker: number): CardActions {
    const chosen = this.compared.length === 1 && this.compared[0] === worker;
    const toggle = () => {
      if (this.compared.length === 1 && !chosen) {
        this.compared.push(worker);
        this.open("Compare");
        return this.draw("tab Compare");
      }
      this.compared = chosen ? [] : [worker];
      this.say(chosen ? "" : "Now press Compare on a second card.");
      this.draw();
    };
    return {
      compare: this.view === "Workers" ? { chosen, toggle } : undefined,
      copy: () => this.copy(worker),
      uncopied: this.uncopied.get(worker),
    };
  }

  private async copy(worker: number): Promise<void> {
    const text = await this.desk.ask<string>("feedback", { worker });
    if (text === undefined) return;
    try {
      await navigator.clipboard.writeText(text);
      this.say(`Copied the feedback for ${this.desk.overview.names[worker]}.`);
    } catch {
      this.uncopied.set(worker, text);
      this.say("The browser keeps the clipboard closed, so the feedback is on the card: copy it from there.");
      this.draw();
    }
  }

  private say(text: string, isError = false): void {
    clearTimeout(this.fading);
    this.message.classList.toggle("aw-error", isError);
    const dismiss = () => fill(this.message);
    fill(this.message, text || null, isError && button("Dismiss", dismiss, { class: "aw-c-link" }));
    if (!isError) this.fading = setTimeout(dismiss, MESSAGE_MS);
  }

  private drawNow(focus?: string): void {
    const { desk, view } = this;
    const tab = (name: View) =>
      button(name, () => this.open(name), {
        class: null,
        role: "tab",
        "aria-selected": name === view,
        tabindex: name === view ? 0 : -1,
        "data-key": `tab ${name}`,
      });
    const listed = this.listed().length;
    const now = sortWorkers(desk.overview, this.order.value);
    this.sortAgain.hidden = now.every((worker, place) => worker === this.sorted[place]);
    fill(this.tally, this.matches && `${listed} of `, count(now.length, "worker"));
    const notes = view === "Workers" && !listed ? ["No worker matches the search."] : desk.overview.notes;
    fill(
      this.notes,
      notes.map((note) => h("p", {}, note)),
    );
    const render = () => {
      refill(this.tabs, VIEWS.map(tab));
      refill(
        this.shared,
        view === "Team" && teamContent(this.team, desk, (worker) => this.showWorker(worker)),
      );
      this.deck.draw();
    };
    keepingFocus(this.root, render, focus);
  }
}

export type MountedCards = Pick<WorkerCards, "refresh" | "showWorker" | "dispose">;

/** Fills `element`, which must lie inside a themed root (shared/theme.ts). */
export function mountCards(element: HTMLElement, backend: Backend, opening?: Opening): MountedCards {
  return new WorkerCards(element, backend, opening);
}

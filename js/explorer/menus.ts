// The toolbar's two menus: export, and help.
import { button, type Child, fill, h } from "../shared/dom";
import { KEYS } from "./keys";
import { dropDown } from "./parts";
import type { Store } from "./store";

const TABLES = { answers: "Answers", workers: "Workers", annotations: "Scores of all annotations" };

function menu(title: string, ...children: Child[]): HTMLDetailsElement {
  const summary = h("summary", { class: "aw-button aw-quiet" }, title);
  const element = h(
    "details",
    {
      class: "aw-x-menu",
      onfocusout(event) {
        if (event.relatedTarget && !element.contains(event.relatedTarget as Node)) element.open = false;
      },
      onkeydown(event) {
        if (event.key !== "Escape") return;
        event.preventDefault();
        element.open = false;
        summary.focus();
      },
    },
    summary,
    h("div", { tabindex: -1 }, children),
  );
  return element;
}

function download(name: string, content: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([content]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function exportMenu(store: Store): HTMLElement {
  const table = dropDown("What to export", TABLES, offerFormats);
  const format = dropDown("Format", {}, () => {});
  const unfinished = h("div", { class: "aw-muted" }, "The fit is still running: you get its results so far.");
  const start = button("Download", fetchFile, { class: "aw-button aw-primary" });
  const element = menu("Export", table, format, unfinished, start);

  function offerFormats(): void {
    const chosen = format.value;
    const offered = store.setup.formats.filter(
      ([, , holdsAnyTable]) => holdsAnyTable || table.value === "answers",
    );
    fill(
      format,
      offered.map(([name, title]) => h("option", { value: name, selected: name === chosen }, title)),
    );
  }

  async function fetchFile(): Promise<void> {
    fill(start, "Preparing…");
    try {
      const payload = { format: format.value, table: table.value };
      const file = await store.request<{ name: string; content: Uint8Array<ArrayBuffer> }>("export", payload);
      download(file.name, file.content);
    } catch (error) {
      store.update({ problem: (error as Error).message });
    }
    fill(start, "Download");
    element.open = false;
  }

  offerFormats();
  store.on("change", () => {
    unfinished.hidden = !["fitting", "compiling"].includes(store.frame.status.phase);
  });
  return element;
}

export function helpMenu(store: Store): HTMLDetailsElement {
  const keys = KEYS.map(({ shown, does }) => [
    h(
      "dt",
      {},
      shown.map((key) => h("kbd", {}, key)),
    ),
    h("dd", {}, does),
  ]);
  const { notes } = store.setup;
  return menu(
    "Help",
    h(
      "span",
      {},
      "The model weighs each worker's labels by their record. Gold is a label that you know to be right: it becomes the task's answer, and teaches the model whom to trust.",
    ),
    h("dl", {}, keys),
    notes.length > 0 && [
      h("b", {}, "How the data was read"),
      notes.map((note) => h("span", { class: "aw-muted" }, note)),
    ],
  );
}

// The line under the cards where they stand alone. In the explorer, its own status bar does this job.
import "./standalone.css";
import type { Request } from "../shared/client";
import { button, fill, h } from "../shared/dom";
import { count } from "../shared/format";
import { OVERDUE, watched } from "./patience";

export interface Status {
  phase: "fitting" | "compiling" | "idle" | "failed" | "closed";
  error: string | null;
  changes: string;
  n_gold: number;
  n_unsaved: number;
  gold_log: string | null;
  can_undo: boolean;
  can_redo: boolean;
}

const PHASES = { fitting: "Refitting…", compiling: "Compiling the model…", closed: "The review is closed." };

export function statusBar(plainRequest: Request) {
  let latest: Status;
  const request = watched(plainRequest, (overdue) => (overdue ? tell(OVERDUE, false) : show(latest)));
  const news = h("span", { role: "status" });
  const tell = (text: string, isError: boolean) => {
    news.className = isError ? "aw-error" : "";
    fill(news, text);
  };
  const ask = (name: string, payload = {}) =>
    request(name, payload).catch((error) => tell(error.message, true));
  const kept = h("span", { class: "aw-muted" });
  const path = h("input", { class: "aw-input", value: "gold.jsonl", size: 11, "aria-label": "Gold log" });
  const saving = h(
    "form",
    {
      onsubmit: (event) => {
        event.preventDefault();
        ask("save", { path: path.value });
      },
    },
    path,
    h("button", { class: "aw-button" }, "Save"),
  );
  const retry = button("Save again", () => ask("save"));
  const undo = button("Undo", () => ask("undo"));
  const redo = button("Redo", () => ask("redo"));
  function show(status: Status): void {
    latest = status;
    const calm = PHASES[status.phase as keyof typeof PHASES] ?? status.changes;
    tell(status.error ?? calm, status.error !== null);
    const where = status.gold_log ? `, logged in ${status.gold_log}` : ". Marks live only in this kernel.";
    const unsaved = `; the marks of ${count(status.n_unsaved, "task")} are not saved`;
    fill(kept, `${count(status.n_gold, "task")} with gold${status.n_unsaved ? unsaved : where}`);
    retry.hidden = !status.n_unsaved;
    saving.hidden = status.gold_log !== null || !status.can_undo;
    undo.disabled = !status.can_undo;
    redo.disabled = !status.can_redo;
  }
  return {
    element: h("div", { class: "aw-c-status" }, news, kept, saving, retry, undo, redo),
    show,
    request,
  };
}

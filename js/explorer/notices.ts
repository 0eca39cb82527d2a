// What the reviewer must know: errors, the model's notes, and whether their marks are safe.
import { button, type Child, fill, h } from "../shared/dom";
import { count } from "../shared/format";
import { type Store, whenChanged } from "./store";

function notice(tone: "bad" | "gold" | "plain", ...children: Child[]): HTMLElement {
  return h("div", { class: `aw-x-notice aw-x-${tone}`, role: tone === "bad" ? "alert" : "status" }, children);
}

export function notices(store: Store): HTMLElement {
  const element = h("div", { class: "aw-x-notices" });
  const dismissed = new Set<string>();
  const dismiss = (action: () => void) =>
    button("×", action, { class: "aw-button aw-quiet", "aria-label": "Dismiss" });

  const draw = whenChanged((errors: string[], notes: string[], overdue: boolean) => {
    const forget = (text: string) => () => {
      if (text !== store.problem) dismissed.add(text);
      store.update({ problem: null });
    };
    fill(
      element,
      overdue &&
        notice(
          "gold",
          "Waiting for the kernel. If no cell is running, this is a saved view: run its cell again.",
        ),
      errors.map((text) =>
        notice("bad", h("span", {}, text), text === store.problem && dismiss(forget(text))),
      ),
      notes.map((text) => notice("plain", h("span", {}, text), dismiss(forget(text)))),
    );
  });

  store.on("change", () => {
    const { error, notes } = store.frame.status;
    const errors = [...new Set([error, store.problem])].filter((text) => text !== null);
    // A failed save is reported both as the review's state and as the reply to the click.
    const distinct = errors.filter((text) => !errors.some((other) => other !== text && other.includes(text)));
    draw(
      distinct,
      notes.filter((text) => !dismissed.has(text)),
      store.overdue > 0,
    );
  });
  return element;
}

/** Where the marks are kept, with the way to keep them better. */
export function goldKeeping(store: Store): HTMLElement {
  const element = h("div", { class: "aw-x-keeping" });
  let asking = false;
  const ask = (wanted: boolean) => () => {
    asking = wanted;
    store.update();
    if (wanted) path.focus();
  };
  const save = async (to?: string) => {
    store.update({ problem: null });
    if (await store.act("save", { path: to })) ask(false)();
  };
  const path = h("input", {
    class: "aw-input",
    value: "gold.jsonl",
    "aria-label": "File for the gold log",
    onkeydown: (event) => event.key === "Enter" && save(path.value),
  });

  const draw = whenChanged(
    (state: "asking" | "unsaved" | "logged" | "kernel", log: string, marks: number) => {
      element.dataset.state = state === "kernel" && marks ? "at-risk" : state;
      const text = (words: string) => h("span", { title: log }, words);
      const content = {
        asking: () => [
          text("Keep marks in"),
          path,
          button("Save", () => save(path.value), { class: "aw-button aw-primary" }),
          button("Cancel", ask(false)),
        ],
        unsaved: () => [
          text(`${count(marks, "mark")} not saved`),
          button("Retry", () => save()),
          button("Save elsewhere…", ask(true)),
        ],
        logged: () =>
          text(
            marks
              ? `★ ${marks.toLocaleString("en")} gold, kept in ${log.split(/[\\/]/).pop()}`
              : `Marks will be kept in ${log.split(/[\\/]/).pop()}`,
          ),
        kernel: () => [
          text(`${marks ? `★ ${marks.toLocaleString("en")} gold. ` : ""}Marks live only in this kernel.`),
          button("Save to a file…", ask(true)),
        ],
      };
      fill(element, content[state]());
    },
  );

  store.on("change", () => {
    const { log, nGold, nUnsaved } = store.frame.status;
    if (asking) draw("asking", "", 0);
    else draw(nUnsaved ? "unsaved" : log ? "logged" : "kernel", log ?? "", nUnsaved || nGold);
  });
  return element;
}

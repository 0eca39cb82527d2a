import { button, fill, h } from "../shared/dom";
import { goldKeeping } from "./notices";
import type { Status } from "./records";
import { type Store, whenChanged } from "./store";

const PHASES: Record<Status["phase"], string> = {
  fitting: "is fitting…",
  compiling: "is compiling; first estimate shown",
  idle: "is up to date",
  failed: "failed; this is its last good result",
  closed: "is closed",
};

export function statusBar(store: Store): HTMLElement {
  const state = h("div", { class: "aw-x-state", role: "status" });
  const link = (text: string, click: () => void) => button(text, click, { class: "aw-x-link" });

  function showChanged(): void {
    store.update({ view: "answers" });
    store.arrange({ mode: "tasks", sort: "changed" });
  }

  const draw = whenChanged(
    (model: string, phase: Status["phase"], changes: string, anyChanged: boolean, isNew: boolean) => {
      state.dataset.phase = phase;
      fill(
        state,
        h("i", { class: "aw-x-dot" }),
        changes ? h("b", {}, changes) : h("span", {}, `${model} ${PHASES[phase]}`),
        changes !== "" && anyChanged && link("Show", showChanged),
        phase === "fitting" && link("Stop", () => store.act("stop")),
        isNew &&
          h(
            "span",
            { class: "aw-x-advice" },
            "Press ",
            h("b", {}, "☆ Mark gold"),
            " on a label that is right, and the model learns from it.",
          ),
      );
    },
  );
  store.on("change", () => {
    const { model, phase, changes, nChanged, nGold, canRedo } = store.frame.status;
    draw(model, phase, changes, nChanged > 0, !nGold && !canRedo && store.view === "answers");
  });
  return h("footer", { class: "aw-x-status" }, state, goldKeeping(store));
}

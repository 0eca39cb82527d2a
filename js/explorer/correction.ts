import type { Renderer, Setting } from "../kinds/kind";
import { button, fill, h } from "../shared/dom";
import type { Label } from "./records";
import type { Store } from "./store";

/** The form in which a label is corrected and then saved as gold. A refused label stays, to be put right. */
export function correction(
  store: Store,
  label: Label,
  renderer: Renderer<unknown>,
  setting: Setting<unknown>,
): HTMLElement | null {
  const task = store.frame.task.code;
  const check = (value: unknown) => store.request("check", { task, label: value });
  const editor = renderer.edit?.({ label: label.drawing, text: label.text, check }, setting);
  if (!editor) return null;
  const message = h("div", { class: "aw-error", role: "alert" });
  const save = button("★ Save as gold", submit, { class: "aw-button aw-primary", title: "Ctrl+Enter" });
  const close = () => store.update({ editing: null, chosen: null });

  async function submit(): Promise<void> {
    if (save.ariaBusy) return;
    save.ariaBusy = "true";
    fill(save, "★ Saving…");
    try {
      await store.request("correct", { task, label: editor?.value() });
      if (form.isConnected) close();
    } catch (error) {
      const problem = (error as Error).message;
      if (form.isConnected) fill(message, problem);
      else store.update({ problem });
    }
    save.ariaBusy = null;
    fill(save, "★ Save as gold");
  }

  const form = h(
    "div",
    {
      class: "aw-x-correction",
      role: "group",
      "aria-label": "Correction",
      tabindex: -1,
      onkeydown(event) {
        const submits = event.key === "Enter" && (event.ctrlKey || event.metaKey);
        if (!submits && event.key !== "Escape") return;
        event.preventDefault();
        if (submits) submit();
        else close();
      },
    },
    editor.element,
    message,
    h(
      "footer",
      {},
      save,
      button("Cancel", close),
      h("span", { class: "aw-muted" }, "Ctrl+Enter saves, Esc cancels"),
    ),
  );
  return form;
}

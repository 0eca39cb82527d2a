import { useSignal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { Draft, type Drafted } from "../kinds/editor-parts";
import { Button } from "../shared/controls";
import { passFocus } from "../shared/hooks";
import type { Label } from "./records";
import type { DrawnProps } from "./task-panel";

function focusForm(form: HTMLElement | null): () => void {
  (form?.querySelector("textarea") ?? form)?.focus({ preventScroll: true });
  return passFocus(form);
}

/** The form in which a label is corrected and then saved as gold. A refused label stays, to be put right. */
export function Correction({ state, setting, label }: DrawnProps & { label: Label }) {
  const { client } = state;
  const { Editor } = state.renderer;
  const task = state.code.peek();
  const [saving, refusal] = [useSignal(false), useSignal("")];
  const draft = useSignal<Drafted>({ value: null });
  /** The editor's doubt or fault that stopped the last save. Saving again confirms a doubt. */
  const raised = useSignal("");
  const objection = draft.value.fault || draft.value.doubt || "";
  const isRaised = !!objection && objection === raised.value;
  const isAsking = isRaised && !draft.value.fault;
  const original = useRef("");
  const current = draft.value.value === null ? "" : JSON.stringify(draft.value.value);
  original.current ||= current;
  state.isEdited = current !== original.current;
  const check = (value: unknown) => client.request("check", { task, label: value });
  // The editor keeps the task as it was at the start, so that a refit moves nothing in it.
  const editor = useMemo(
    () => Editor && <Editor label={label.drawing} text={label.text} setting={setting} check={check} />,
    [setting.picture],
  );
  const isOpen = () => state.editing.value === label;
  const close = () => (state.editing.value = state.chosen.value = null);

  /** A held key, or the second click of two, confirms nothing. */
  async function submit(event: KeyboardEvent | MouseEvent): Promise<void> {
    if (saving.value || event.detail > 1 || (event as KeyboardEvent).repeat) return;
    const { value, doubt, fault } = draft.value;
    const isConfirmed = doubt === raised.value;
    refusal.value = "";
    raised.value = fault || doubt || "";
    if (fault || (doubt && !isConfirmed)) return;
    saving.value = true;
    try {
      if ((await state.setGold("correct", { label: value })) && isOpen()) close();
    } catch (error) {
      (isOpen() ? refusal : client.problem).value = (error as Error).message;
    }
    saving.value = false;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const submits = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    if (!submits && event.key !== "Escape") return;
    event.preventDefault();
    if (submits) submit(event);
    else close();
  }

  return (
    <div
      ref={focusForm}
      class="aw-x-correction"
      role="group"
      aria-label="Correction"
      tabIndex={-1}
      data-refocus=""
      onFocusIn={({ target }) => (state.typingIn = target as HTMLElement)}
      onKeyDown={onKeyDown}
    >
      <Draft.Provider value={draft}>{editor}</Draft.Provider>
      <div class="aw-error" role="alert">
        {refusal.value || (isRaised && objection)}
      </div>
      <footer>
        <Button once class="aw-primary" title="Ctrl+Enter" aria-busy={saving.value} onClick={submit}>
          {saving.value ? "★ Saving…" : isAsking ? "★ Save anyway" : "★ Save as gold"}
        </Button>
        <Button once onClick={close}>
          Cancel
        </Button>
        <span class="aw-muted">Ctrl+Enter saves, Esc cancels</span>
      </footer>
    </div>
  );
}

import { useSignal } from "@preact/signals";
import { EditorBox, emptied, TextBox } from "./editor-parts";
import type { Renderer } from "./renderer";

/** For a kind without a renderer: its drawing as JSON, and its label as Python writes it. */
export const plain: Renderer<unknown> = {
  Drawing: ({ label }) => (
    <div class="aw-k-text">{typeof label === "string" ? label : JSON.stringify(label)}</div>
  ),

  Editor({ text }) {
    const typed = useSignal(text);
    return (
      <EditorBox hint="Type the right label." value={typed.value} doubt={emptied(text, typed.value)}>
        <TextBox text={typed} class="aw-input aw-k-code" rows={6} aria-label="The right label" />
      </EditorBox>
    );
  },
};

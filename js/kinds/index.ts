import "./kinds.css";
import "./editors.css";
import { h } from "../shared/dom";
import { boxes } from "./boxes";
import { category } from "./category";
import type { Renderer } from "./kind";
import { editorBox } from "./parts";
import { ranking } from "./ranking";
import { set } from "./set";
import { spans } from "./spans";
import { tags } from "./tags";
import { object, text } from "./text";
import { tree } from "./tree";
import { vector } from "./vector";

const RENDERERS = { boxes, category, object, ranking, set, spans, tags, text, tree, vector };

/** For a kind of the user's own: its drawing as JSON, and its label as Python writes it. */
const plain: Renderer<unknown> = {
  draw: (label) =>
    h("div", { class: "aw-k-text" }, typeof label === "string" ? label : JSON.stringify(label)),
  edit(draft) {
    const box = h(
      "textarea",
      { class: "aw-input aw-k-code", rows: 6, "aria-label": "The right label" },
      draft.text,
    );
    return { element: editorBox("Type the right label.", box), value: () => box.value };
  },
};

export function rendererFor(kind: string): Renderer<unknown> {
  return (RENDERERS as Record<string, Renderer<unknown>>)[kind] ?? plain;
}

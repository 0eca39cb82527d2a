import { type Child, fill, h } from "../shared/dom";
import { diff } from "./diff";
import type { Renderer } from "./kind";
import { editorBox, nothing } from "./parts";

interface Text {
  text: string;
}

/** The text stays readable as written: what it replaces or leaves out is told on hover. */
function marked(text: string, reference: string): Child {
  if (!text) return nothing("text");
  const runs = diff(reference, text);
  const children = runs.map((run, index): Child => {
    if (run.change === "same") return run.text;
    if (run.change === "removed") {
      const replaced = runs[index + 1]?.change === "added";
      return !replaced && h("del", { title: `Leaves out “${run.text.trim()}”` });
    }
    const words = run.text.trimEnd();
    const instead = runs[index - 1]?.change === "removed" && `Instead of “${runs[index - 1].text.trim()}”`;
    return [h("ins", { title: instead || "Not in the answer" }, words), run.text.slice(words.length)];
  });
  return h("div", { class: "aw-k-text", dir: "auto" }, children);
}

export const text: Renderer<Text> = {
  key: "Shaded words differ from the answer; a notch marks words left out.",

  draw: (label, { answer }) => marked(label.text, answer.text),

  edit({ label }) {
    const changes = h("div");
    const box = h(
      "textarea",
      {
        class: "aw-input",
        rows: 5,
        dir: "auto",
        "aria-label": "The right text",
        oninput: () => fill(changes, marked(box.value, label.text)),
      },
      label.text,
    );
    return { element: editorBox("Type the right text.", box, changes), value: () => box.value };
  },
};

/** Any Python object, by its repr. It cannot be typed in. */
export const object: Renderer<Text> = { key: text.key, draw: text.draw };

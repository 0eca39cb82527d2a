import { fill, h } from "../shared/dom";
import { percent } from "../shared/format";
import type { Name, Renderer } from "./kind";
import { chip, editorBox, tint, toggles } from "./parts";

export const category: Renderer<Name> = {
  draw(label, { labels, vocabulary }) {
    const votes = labels.filter((other) => other === label).length;
    const bar = h("i", { style: { width: percent(votes / labels.length), ...tint(label, vocabulary) } });
    return h(
      "div",
      { class: "aw-k-votes" },
      chip(label, vocabulary),
      h("span", { class: "aw-k-track" }, bar),
      h("span", { class: "aw-muted" }, `${votes} of ${labels.length}`),
    );
  },

  edit({ label }, { labels, vocabulary }) {
    let chosen = label;
    const choices = h("div");
    const other = h("input", { class: "aw-input", placeholder: "Another class", oninput: () => offer() });
    function choose(name: Name): void {
      chosen = name;
      other.value = "";
    }
    function offer(): void {
      const names = [...new Set([...vocabulary, ...labels, label])];
      fill(
        choices,
        toggles(names, vocabulary, (name) => name === chosen && !other.value, choose),
      );
    }
    offer();
    return {
      element: editorBox("Pick the right class.", choices, other),
      value: () => other.value.trim() || chosen,
    };
  },
};

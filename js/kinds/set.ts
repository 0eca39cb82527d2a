import { h } from "../shared/dom";
import type { Name, Renderer } from "./kind";
import { chip, editorBox, nothing, toggles } from "./parts";

export const set: Renderer<Name[]> = {
  key: "Outlined: not in the answer. Struck out: left out.",

  draw(label, { answer, vocabulary }) {
    return h(
      "div",
      { class: "aw-k-row" },
      label.length === 0 && nothing("members"),
      label.map((name) => chip(name, vocabulary, answer.includes(name) ? "" : "aw-k-extra")),
      answer.filter((name) => !label.includes(name)).map((name) => chip(name, vocabulary, "aw-k-missing")),
    );
  },

  edit({ label }, { labels, vocabulary }) {
    const chosen = new Set(label);
    const names = [...new Set([...label, ...labels.flat(), ...vocabulary])];
    const others = h("input", { class: "aw-input", placeholder: "Other members, with commas between" });
    const toggle = (name: Name) => chosen.delete(name) || chosen.add(name);
    const members = toggles(names, vocabulary, (name) => chosen.has(name), toggle);
    const numeric = names.length > 0 && names.every((name) => typeof name === "number");
    const typed = () =>
      others.value
        .split(",")
        .map((name) => name.trim())
        .filter(Boolean);
    return {
      element: editorBox("Pick every member that belongs.", members, others),
      value: () => [...chosen, ...typed().map((name) => (numeric && Number.isFinite(+name) ? +name : name))],
    };
  },
};

import { type Child, h } from "../shared/dom";
import type { Renderer, Setting } from "./kind";
import { nothing, spell, tint } from "./parts";
import { excerpt, type Span, strip } from "./span-parts";
import { editSpans } from "./spans-editor";

const SHORT_TEXT = 280;

/** The whole text, cut wherever a span of the label or of the answer starts or ends. */
function onText(label: Span[], { text = "", answer, vocabulary }: Setting<Span[]>): HTMLElement {
  const characters = [...text];
  const edges = [...label, ...answer].flatMap((span) => [span[0], span[1]]);
  const cuts = [...new Set([0, characters.length, ...edges])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, index): Child => {
    const covers = (span: Span) => span[0] < end && span[1] >= end;
    const words = characters.slice(cuts[index], end).join("");
    const own = label.find(covers);
    if (!own) return answer.some(covers) ? h("span", { class: "aw-k-missed" }, words) : words;
    const agreed = answer.some((span) => covers(span) && span[2] === own[2]);
    const type = own[1] === end && own[2] !== undefined && h("small", {}, spell(own[2]));
    return h("mark", { class: agreed ? "" : "aw-k-differs", style: tint(own[2], vocabulary) }, words, type);
  });
  return h("div", { class: "aw-k-text aw-k-marked", dir: "auto" }, pieces);
}

const isLong = ({ text = "" }: Setting<Span[]>) => text.length > SHORT_TEXT;

export const spans: Renderer<Span[]> = {
  key: "Solid underline: not in the answer. Dotted: left out.",
  shows: "text",

  stage: (label, setting) => isLong(setting) && onText(label, setting),

  draw(label, setting) {
    if (setting.text && !isLong(setting)) return onText(label, setting);
    const characters = [...(setting.text ?? "")];
    const excerpts = label.map((span) => {
      const agreed = setting.answer.some(
        ([start, end, type]) => start < span[1] && end > span[0] && type === span[2],
      );
      const attributes = { class: agreed ? "" : "aw-k-differs", style: tint(span[2], setting.vocabulary) };
      const type = span[2] !== undefined && h("small", {}, spell(span[2]));
      return [h("mark", attributes, excerpt(span, characters), type), " "];
    });
    return [
      strip(label, setting),
      h("div", { class: "aw-k-marked aw-k-excerpts" }, label.length ? excerpts : nothing("spans")),
    ];
  },

  edit: editSpans,
};

import { h } from "../shared/dom";
import { count } from "../shared/format";
import { type Box, frame, outline } from "./box-parts";
import { editBoxes } from "./boxes-editor";
import type { Renderer } from "./kind";

export const boxes: Renderer<Box[]> = {
  arrangement: "tiles",
  key: "Dashed: the answer's boxes. Faint: everyone's.",
  shows: "image",

  stage(label, setting) {
    const { labels, answer, vocabulary } = setting;
    return frame(
      setting,
      labels.flat().map((box) => outline(box, "aw-k-faint", vocabulary)),
      label.map((box) => outline(box, "aw-k-box", vocabulary, true)),
      label !== answer && answer.map((box) => outline(box, "aw-k-dashed", vocabulary)),
    );
  },

  draw(label, setting) {
    const { answer, vocabulary } = setting;
    const picture = frame(
      setting,
      label.map((box) => outline(box, "aw-k-box", vocabulary)),
      label !== answer && answer.map((box) => outline(box, "aw-k-dashed", vocabulary)),
    );
    return [picture, h("small", { class: "aw-muted" }, count(label.length, "box", "boxes"))];
  },

  edit: editBoxes,
};

import { h } from "../shared/dom";
import type { Renderer } from "./kind";
import { editorBox, numberInput } from "./parts";

type Vector = number | number[];

const MOST_DRAWN = 12;

const numbersOf = (label: Vector) => [label].flat();

export const vector: Renderer<Vector> = {
  key: "Each line spans the workers' values; the tick is the answer.",

  draw(label, { labels, answer }) {
    const all = [answer, label, ...labels].map(numbersOf);
    const numbers = numbersOf(label);
    const lines = numbers.slice(0, MOST_DRAWN).map((value, index) => {
      const values = all.map((other) => other[index]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const at = (place: number) => ({ left: `${high > low ? (100 * (place - low)) / (high - low) : 50}%` });
      return [
        h("span", {}, Number(value.toPrecision(6))),
        h("span", { class: "aw-k-scale" }, h("b", { style: at(values[0]) }), h("i", { style: at(value) })),
      ];
    });
    const rest = numbers.length - MOST_DRAWN;
    return [
      h("div", { class: "aw-k-vector" }, lines),
      rest > 0 && h("i", { class: "aw-muted" }, `and ${rest} more`),
    ];
  },

  edit({ label }) {
    const numbers = numbersOf(label);
    const inputs = numbers.map((value, index) =>
      numberInput(`Value ${index + 1}`, value, (typed) => numbers.splice(index, 1, typed)),
    );
    return {
      element: editorBox("Type the right values.", h("div", { class: "aw-k-row" }, inputs)),
      value: () => (Array.isArray(label) ? numbers : numbers[0]),
    };
  },
};

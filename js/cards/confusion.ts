import "./confusion.css";
import { h } from "../shared/dom";
import { percent } from "../shared/format";
import type { Confusion } from "./records";

const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** Counts, shaded by their share of the row: blue where the worker was right, orange where not. */
export function confusionTable({ classes, counts }: Confusion): HTMLElement {
  const heading = (name: string, scope: string) => h("th", { scope, title: name }, name);
  const rows = counts.map((row, truth) => {
    const total = row.reduce((sum, amount) => sum + amount, 0) || 1;
    const cells = row.map((amount, given) =>
      h(
        "td",
        {
          class: truth === given ? "aw-c-hit" : "aw-c-miss",
          style: { "--share": (amount / total).toFixed(2) },
          title: `${classes[truth]} labelled ${classes[given]}: ${amount} (${percent(amount / total)})`,
        },
        amount ? compact.format(amount) : "·",
      ),
    );
    return h("tr", {}, heading(classes[truth], "row"), cells);
  });
  const given = classes.map((name) => heading(name, "col"));
  return h(
    "div",
    { class: "aw-c-confusion" },
    h("table", {}, h("caption", {}, "true class ↓ · label given →"), h("tr", {}, h("td"), given), rows),
  );
}

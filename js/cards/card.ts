// One worker's card. Its head comes from the overview; the rest is fetched once it is in sight.
import { button, type Child, h } from "../shared/dom";
import { count } from "../shared/format";
import { clusterView, fold } from "./cluster";
import { confusionTable } from "./confusion";
import type { Desk } from "./desk";
import type { Card, Cluster } from "./records";

const FINDINGS_AT_FIRST = 4;

function finePercent(share: number): string {
  return (share * 100).toFixed(1);
}

function accuracy(worker: number, { overview }: Desk): Child {
  const [value, low, high] = [overview.accuracy[worker], overview.low[worker], overview.high[worker]];
  // All cards share one scale, from the lowest worker up, so that 93% and 98% look different.
  let lowest = low;
  for (let other = 0; other < overview.low.length; other++) lowest = Math.min(lowest, overview.low[other]);
  const floor = Math.min(0.9, Math.floor(lowest * 10) / 10);
  const place = (share: number) => `${((share - floor) / (1 - floor)) * 100}%`;
  return [
    h(
      "div",
      { class: "aw-c-accuracy" },
      h("b", {}, `${finePercent(value)}%`),
      h(
        "span",
        { title: "Estimated accuracy, and its 90% interval" },
        `right (${finePercent(low)}–${finePercent(high)})`,
      ),
    ),
    h(
      "div",
      { class: "aw-c-scale", "aria-hidden": true },
      `${Math.round(floor * 100)}%`,
      h(
        "span",
        {},
        h("i", { style: { left: place(low), right: `calc(100% - ${place(high)})` } }),
        h("b", { style: { left: place(value) } }),
      ),
      "100%",
    ),
    h(
      "div",
      { class: "aw-muted aw-c-counts" },
      `${count(overview.n_labels[worker], overview.unit === "token" ? "token" : "label")} · `,
      count(overview.n_mistakes[worker], "mistake"),
    ),
  ];
}

function clusters(card: Card, desk: Desk): Child {
  const findings = card.mistakes.filter((cluster) => cluster.is_finding);
  const rest = card.mistakes.filter((cluster) => !cluster.is_finding);
  const views = (some: Cluster[], openFirst = false) =>
    some.map((cluster, index) => clusterView(cluster, desk, openFirst && index === 0));
  const group = (name: string, title: string, some: Cluster[], open = false, openFirst = open) => {
    const size = some.reduce((sum, cluster) => sum + cluster.size, 0);
    const head = h("span", {}, `${title} (${size.toLocaleString("en")})`);
    const folded = fold(desk, `${name} ${card.worker}`, head, () => views(some, openFirst), open);
    return some.length > 0 && h("div", { class: "aw-c-group" }, folded);
  };
  const smaller = findings.slice(FINDINGS_AT_FIRST);
  return [
    findings.length ? views(findings.slice(0, FINDINGS_AT_FIRST), true) : h("p", {}, card.headline),
    group("smaller", `Mistakes in ${count(smaller.length, "smaller pattern")}`, smaller),
    group("rest", findings.length ? "Mistakes with no pattern" : "Mistakes", rest, !findings.length),
    group("correct", "What they get right", card.correct, false, true),
  ];
}

export interface CardActions {
  /** Left out where the card is already being compared. */
  compare?: { chosen: boolean; toggle(): void };
  copy(): void;
  /** The feedback as text, where the browser kept it from the clipboard. */
  uncopied?: string;
}

export function cardContent(worker: number, card: Card | undefined, desk: Desk, actions: CardActions): Child {
  const { compare, copy, uncopied } = actions;
  return [
    h(
      "div",
      { class: "aw-c-profile" },
      h("div", {}, h("h3", {}, desk.overview.names[worker]), accuracy(worker, desk)),
      card && confusionTable(card.confusion),
      h(
        "div",
        { class: "aw-c-actions" },
        compare &&
          button("Compare", compare.toggle, {
            "aria-pressed": compare.chosen,
            "data-key": `compare ${worker}`,
          }),
        button("Copy as feedback", copy, { "data-key": `copy ${worker}` }),
      ),
    ),
    h(
      "div",
      { class: "aw-c-clusters" },
      uncopied &&
        h("textarea", { class: "aw-input", rows: 8, readonly: true, "aria-label": "Feedback" }, uncopied),
      card ? clusters(card, desk) : h("p", {}, "Waiting for the kernel…"),
    ),
  ];
}

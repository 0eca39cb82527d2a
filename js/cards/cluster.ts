// A cluster: one line when closed; its features, rates and examples when open.
import "./cluster.css";
import { button, type Child, h } from "../shared/dom";
import { count, percent } from "../shared/format";
import { featureChips } from "./context";
import { type Desk, MEMBERS_A_PAGE } from "./desk";
import { exampleRow } from "./example";
import type { Cluster } from "./records";

const EXAMPLES_AT_FIRST = 3;

/** A heading that opens and closes what `body` builds. */
export function fold(desk: Desk, key: string, head: Child, body: () => Child, atFirst = false): Child {
  const open = desk.isOpen(key, atFirst);
  return [
    button(head, () => desk.toggle(key), { class: "aw-c-fold", "aria-expanded": open, "data-key": key }),
    open && h("div", { class: "aw-c-folded" }, body()),
  ];
}

function rates({ rate, others_rate, comparison }: Cluster): HTMLElement {
  const bar = (name: string, share: number, tone: string) => [
    h("span", {}, name),
    h("span", { class: "aw-c-bar" }, h("i", { class: tone, style: { width: percent(share) } })),
    h("span", {}, percent(share)),
  ];
  return h(
    "div",
    { class: "aw-c-rates", role: "img", "aria-label": comparison, title: comparison },
    bar("this worker", rate, "aw-c-own"),
    bar("the others", others_rate ?? 0, "aw-c-others"),
  );
}

function allMembers(cluster: Cluster, desk: Desk, shown: number): Child {
  const left = cluster.size - shown;
  const inFull = desk.members.has(cluster.id);
  const link = (text: string, key: string, act: () => void) =>
    button(text, act, { class: "aw-c-link", "data-key": `${cluster.id} ${key}` });
  const more = inFull
    ? `Show ${Math.min(left, MEMBERS_A_PAGE)} more of ${left.toLocaleString("en")}`
    : `Show all ${cluster.size.toLocaleString("en")}`;
  return h(
    "div",
    { class: "aw-c-more" },
    left > 0 && link(more, "more", () => desk.showMembers(cluster)),
    inFull &&
      link("Show fewer", "fewer", () => {
        desk.members.delete(cluster.id);
        desk.redraw(`${cluster.id} more`);
      }),
  );
}

/** In the team view, `sharedBy` lists the workers in place of the comparison with them. */
export function clusterView(
  cluster: Cluster,
  desk: Desk,
  openAtFirst: boolean,
  sharedBy?: Child,
): HTMLElement {
  const { id, title, headline, ratio } = cluster;
  const badge = sharedBy
    ? count(cluster.n_workers, "worker")
    : cluster.is_finding &&
      cluster.is_mistake &&
      ratio !== null &&
      (Math.abs(ratio - 1) < 0.15 ? "like the others" : `${ratio.toFixed(ratio < 10 ? 1 : 0)}× the others`);
  const head = [
    h("span", { class: "aw-c-headline" }, h("b", {}, title), headline.slice(title.length)),
    badge &&
      h("span", { class: `aw-badge ${!sharedBy && (ratio ?? 0) >= 1.5 ? "aw-c-warning" : ""}` }, badge),
  ];
  const body = () => {
    const examples = desk.members.get(id) ?? cluster.examples.slice(0, EXAMPLES_AT_FIRST);
    const charted = !sharedBy && cluster.is_mistake && cluster.others_rate !== null;
    return [
      h(
        "div",
        { class: "aw-c-facts" },
        featureChips([cluster.category, ...cluster.features]),
        charted ? rates(cluster) : h("span", { class: "aw-muted" }, cluster.comparison),
      ),
      sharedBy,
      h("div", { class: "aw-c-caption" }, h("span", {}, "Examples"), h("span", {}, "The worker was")),
      h(
        "ul",
        {},
        examples.map((example) => exampleRow(example, desk, id, Boolean(sharedBy))),
      ),
      allMembers(cluster, desk, examples.length),
    ];
  };
  return h(
    "div",
    {
      class: "aw-c-cluster",
      "data-cluster": id,
      "data-keys": id,
      "data-finding": cluster.is_finding ? "yes" : "no",
    },
    fold(desk, id, head, body, openAtFirst),
  );
}

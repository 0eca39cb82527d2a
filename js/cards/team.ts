import { button, type Child, h } from "../shared/dom";
import { clusterView } from "./cluster";
import type { Desk } from "./desk";
import type { Cluster } from "./records";

/** The mistakes that many workers share. */
export function teamContent(
  team: Cluster[] | undefined,
  desk: Desk,
  showWorker: (worker: number) => void,
): Child {
  if (!team) return h("p", {}, "Waiting for the kernel…");
  if (!team.length) return h("p", {}, "No mistake is shared by many workers.");
  const sharedBy = ({ workers, n_workers }: Cluster) =>
    h(
      "div",
      { class: "aw-c-shared" },
      "Most often",
      workers.map((worker) =>
        button(desk.overview.names[worker], () => showWorker(worker), { class: "aw-c-link" }),
      ),
      n_workers > workers.length && `and ${n_workers - workers.length} more`,
    );
  return [
    h("p", {}, "Many workers make these mistakes, so they point at the instructions and not at a person."),
    team.map((cluster, index) => clusterView(cluster, desk, index === 0, sharedBy(cluster))),
  ];
}

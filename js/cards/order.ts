import type { Overview } from "./records";

/** The ways to sort workers: each gives a worker's place, lowest first. Ties stay in order of id. */
export const ORDERS: Record<string, (overview: Overview, worker: number) => number> = {
  "Most mistakes": ({ n_mistakes }, worker) => -n_mistakes[worker],
  "Least accurate": ({ accuracy }, worker) => accuracy[worker],
  "Most accurate": ({ accuracy }, worker) => -accuracy[worker],
  "Most labels": ({ n_labels }, worker) => -n_labels[worker],
  Name: (_, worker) => worker,
};

export function sortWorkers(overview: Overview, order: string): number[] {
  const place = (worker: number) => ORDERS[order](overview, worker);
  return [...overview.names.keys()].sort((a, b) => place(a) - place(b));
}

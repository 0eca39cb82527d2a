import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../shared/controls";
import { WorkerCard } from "./card";
import { CARDS_A_PAGE } from "./listing";
import type { Props } from "./state";

/** Grows as it is scrolled, and fetches only the cards in sight, so that thousands of workers stay quick. */
export function CardList({ state }: Props) {
  const { workers, limit } = state.listing;
  const listed = workers.value.slice(0, limit.value);
  const element = useRef<HTMLDivElement>(null);
  const extend = () => (limit.value += CARDS_A_PAGE);

  useLayoutEffect(() => {
    const children = [...(element.current?.children ?? [])];
    function look(changes: IntersectionObserverEntry[]): void {
      for (const { target, isIntersecting } of changes) {
        const worker = listed[children.indexOf(target)];
        if (!isIntersecting) state.inSight.delete(worker);
        else if (worker === undefined) extend();
        else state.inSight.add(worker);
      }
      state.fetchCards();
    }
    const watcher = new IntersectionObserver(look, {
      root: element.current?.parentElement,
      rootMargin: "400px 0px",
    });
    for (const child of children) watcher.observe(child);
    return () => {
      watcher.disconnect();
      state.inSight.clear();
    };
  }, [workers.value, limit.value]);

  return (
    <div ref={element} class="aw-c-list">
      {listed.map((worker) => (
        <WorkerCard key={worker} state={state} worker={worker} />
      ))}
      {listed.length < workers.value.length && <Button onClick={extend}>Show more workers</Button>}
    </div>
  );
}

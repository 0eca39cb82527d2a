// A question that must be answered before the widget goes on, and the one on someone else's mark.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Question } from "../shared/client";
import { Button } from "../shared/controls";
import type { Credit } from "./records";

export function when(at: string): string {
  const time = new Date(at);
  return time.getTime() ? time.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" }) : at;
}

export const Reason = ({ reason }: Credit) => reason !== null && <q dir="auto">{reason}</q>;

export const theirMark = (mark: Credit, what: string, drawn: ComponentChildren, unmarks: boolean) => ({
  title: `${mark.by ?? "Someone else"} has marked ${what}`,
  body: (
    <>
      <div class="aw-x-theirs">{drawn}</div>
      <div class="aw-muted">
        {when(mark.at)} <Reason {...mark} />
      </div>
    </>
  ),
  no: "Keep theirs",
  yes: unmarks ? "Unmark it" : "Replace it with mine",
});

/** No button has the focus at first, so that a stray Enter answers nothing. */
export function QuestionBox({ title, body, no, yes, answer }: Question) {
  const cover = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const root = cover.current?.closest<HTMLElement>(".aw");
    const before = root?.querySelector<HTMLElement>(":focus");
    if (root?.matches(":focus-within")) {
      cover.current?.focus({ preventScroll: true });
      cover.current?.firstElementChild?.scrollIntoView({ block: "nearest" });
    }
    return () => (before?.isConnected ? before : root)?.focus({ preventScroll: true });
  }, []);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") answer(false);
    else if (event.key === "Tab") {
      const [first, second] = cover.current?.querySelectorAll<HTMLElement>("footer button") ?? [];
      (event.target === first ? second : first).focus();
    } else if (!event.repeat && (event.target as Element).matches("button")) return;
    event.preventDefault();
  }

  return (
    <div
      ref={cover}
      class="aw-x-question"
      role="alertdialog"
      aria-label={title}
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      <div>
        <b>{title}</b>
        {body}
        <footer>
          <Button once class="aw-primary" title="Esc" onClick={() => answer(false)}>
            {no}
          </Button>
          <Button once onClick={() => answer(true)}>
            {yes}
          </Button>
        </footer>
      </div>
    </div>
  );
}

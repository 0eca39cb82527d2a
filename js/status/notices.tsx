import { useSignal } from "@preact/signals";
import { OVERDUE } from "../shared/client";
import { Button } from "../shared/controls";
import type { StatusProps } from ".";

function Notice({ tone, text, onDismiss }: { tone: string; text: string; onDismiss?(): void }) {
  return (
    <div class={`aw-x-notice aw-x-${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <span>{text}</span>
      {onDismiss && (
        <Button class="aw-quiet" aria-label="Dismiss" onClick={onDismiss}>
          ×
        </Button>
      )}
    </div>
  );
}

/** What the user must know: that the kernel is silent, any error, and the model's notes. */
export function Notices({ status, client: { problem, overdue } }: StatusProps) {
  const dismissed = useSignal<string[]>([]);
  const all = [...new Set([status.error, problem.value])].filter((text) => text !== null);
  // A failed save is reported both as the review's state and as the reply to the click.
  const errors = all.filter((text) => !all.some((other) => other !== text && other.includes(text)));
  const notes = status.notes.filter((text) => !dismissed.value.includes(text));
  const forget = () => (problem.value = null);
  return (
    <div class="aw-x-notices">
      {overdue.value > 0 && <Notice tone="gold" text={OVERDUE} />}
      {errors.map((text) => (
        <Notice key={text} tone="bad" text={text} onDismiss={text === problem.value ? forget : undefined} />
      ))}
      {notes.map((text) => (
        <Notice
          key={text}
          tone="plain"
          text={text}
          onDismiss={() => (dismissed.value = [...dismissed.value, text])}
        />
      ))}
    </div>
  );
}

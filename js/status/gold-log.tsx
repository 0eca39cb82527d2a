import { useSignal } from "@preact/signals";
import type { RenderableProps } from "preact";
import { Button, Input } from "../shared/controls";
import { count } from "../shared/format";
import { takeFocus } from "../shared/hooks";
import type { StatusProps } from ".";
import type { Status } from "./records";

export const fileOf = (log: string | null) => log?.split(/[\\/]/).pop();

export const goldCount = ({ whole, partly }: Status["gold"]) =>
  [whole > 0 && count(whole, "gold", "gold"), partly > 0 && `${partly.toLocaleString("en")} partly marked`]
    .filter(Boolean)
    .join(" and ");

/** Gold that came with the data is in no log, and at no risk. */
function describe({ gold, log }: Status): string {
  const [all, given] = [`★ ${goldCount(gold)}`, gold.whole + gold.partly - gold.marked];
  const where = log ? `Marks will be kept in ${fileOf(log)}` : "Marks live only in this kernel.";
  if (!gold.marked) return given ? `${all}, from the data. ${where}` : where;
  const own = given
    ? `${all}: ${given.toLocaleString("en")} from the data, ${count(gold.marked, "mark")}`
    : all;
  return log ? `${own}${given ? "" : ","} kept in ${fileOf(log)}` : `${own}. ${where}`;
}

/** Where the marks are kept, with the way to keep them better. */
export function GoldLog({
  status,
  client,
  onSaved,
  children,
}: RenderableProps<StatusProps & { onSaved(): void }>) {
  const { log, gold, nUnsaved } = status;
  const asking = useSignal(false);
  const path = useSignal("gold.jsonl");
  async function save(to?: string): Promise<void> {
    client.problem.value = null;
    if (!(await client.act("save", { path: to }))) return;
    asking.value = false;
    if (to) onSaved();
  }

  const saveOnEnter = ({ key }: KeyboardEvent) => key === "Enter" && save(path.value);

  if (asking.value)
    return (
      <div key="asking" ref={takeFocus} class="aw-x-keeping" data-state="asking">
        <span>Keep marks in</span>
        <Input text={path} aria-label="File for the gold log" onKeyDown={saveOnEnter} />
        <Button class="aw-primary" onClick={() => save(path.value)}>
          Save
        </Button>
        <Button onClick={() => (asking.value = false)}>Cancel</Button>
      </div>
    );

  const state = nUnsaved ? "unsaved" : log ? "logged" : gold.marked ? "at-risk" : "kernel";
  const text = nUnsaved ? `${count(nUnsaved, "mark")} not saved` : describe(status);
  return (
    <div class="aw-x-keeping" data-state={state}>
      <span title={log ?? ""}>{text}</span>
      {state === "unsaved" && <Button onClick={() => save()}>Retry</Button>}
      {state !== "logged" && (
        <Button onClick={() => (asking.value = true)}>
          {nUnsaved ? "Save elsewhere…" : "Save to a file…"}
        </Button>
      )}
      {children}
    </div>
  );
}

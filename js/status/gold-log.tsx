import { useSignal } from "@preact/signals";
import type { RenderableProps } from "preact";
import { Button, Input } from "../shared/controls";
import { count } from "../shared/format";
import { takeFocus } from "../shared/hooks";
import type { StatusProps } from ".";

/** Where the marks are kept, with the way to keep them better. */
export function GoldLog({
  status: { log, nGold, nUnsaved },
  client,
  children,
}: RenderableProps<StatusProps>) {
  const asking = useSignal(false);
  const path = useSignal("gold.jsonl");
  async function save(to?: string): Promise<void> {
    client.problem.value = null;
    if (await client.act("save", { path: to })) asking.value = false;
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

  const [gold, file] = [`★ ${nGold.toLocaleString("en")} gold`, log?.split(/[\\/]/).pop()];
  const state = nUnsaved ? "unsaved" : log ? "logged" : nGold ? "at-risk" : "kernel";
  const text = {
    unsaved: `${count(nUnsaved, "mark")} not saved`,
    logged: nGold ? `${gold}, kept in ${file}` : `Marks will be kept in ${file}`,
    "at-risk": `${gold}. Marks live only in this kernel.`,
    kernel: "Marks live only in this kernel.",
  }[state];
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

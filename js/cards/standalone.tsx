import type { ReadonlySignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { type Client, type Send, SLOW_MS } from "../shared/client";
import { Root } from "../shared/root";
import { StatusBar, UndoRedo } from "../status";
import type { StatusRequests } from "../status/records";
import { WorkerCards } from ".";
import type { Frame, Opening } from "./records";
import { CardsState } from "./state";

interface Props {
  opening: Opening;
  frame: ReadonlySignal<Frame>;
  client: Client<StatusRequests>;
}

/** The cards as a widget of their own. */
export function StandaloneCards({ opening, frame, client }: Props) {
  const send: Send = (name, payload) => client.watch(client.send(name, payload), SLOW_MS);
  const state = useMemo(() => new CardsState(send, client.ask, undefined, opening), []);
  const { status } = frame.value;
  function change(name: "undo" | "redo"): void {
    client.forget();
    client.act(name);
  }
  return (
    <Root class="aw-c-alone">
      <WorkerCards state={state} version={frame} />
      <StatusBar status={status} client={client}>
        <UndoRedo status={status} onPress={change} />
      </StatusBar>
    </Root>
  );
}

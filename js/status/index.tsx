// How the fit and the gold stand, under every widget that shows a review.
import "./status.css";
import type { ComponentChildren } from "preact";
import type { Client } from "../shared/client";
import { Button, Link } from "../shared/controls";
import { GoldLog } from "./gold-log";
import { Notices } from "./notices";
import type { Status, StatusRequests } from "./records";

export interface StatusProps {
  status: Status;
  client: Client<StatusRequests>;
}

interface Extras {
  onShowChanged?(): void;
  advice?: ComponentChildren;
  /** More controls, at the bar's end. */
  children?: ComponentChildren;
}

const PHASES: Record<Status["phase"], string> = {
  fitting: "is fitting…",
  compiling: "is compiling; first estimate shown",
  idle: "is up to date",
  failed: "failed; this is its last good result",
  closed: "is closed",
};

export function StatusBar({ status, client, onShowChanged, advice, children }: StatusProps & Extras) {
  const { model, phase, changes, nChanged } = status;
  return (
    <>
      <Notices status={status} client={client} />
      <footer class="aw-x-status">
        <div class="aw-x-state" role="status" data-phase={phase}>
          <i class="aw-dot" />
          {changes ? <b>{changes}</b> : <span>{`${model} ${PHASES[phase]}`}</span>}
          {changes !== "" && nChanged > 0 && onShowChanged && <Link onClick={onShowChanged}>Show</Link>}
          {phase === "fitting" && <Link onClick={() => client.act("stop")}>Stop</Link>}
          {advice && <span class="aw-x-advice">{advice}</span>}
        </div>
        <GoldLog status={status} client={client}>
          {children}
        </GoldLog>
      </footer>
    </>
  );
}

type UndoProps = { status: Status; onPress(name: "undo" | "redo"): void; titles?: [string, string] };

export const UndoRedo = ({ status, onPress, titles }: UndoProps) => [
  <Button class="aw-quiet" title={titles?.[0]} disabled={!status.canUndo} onClick={() => onPress("undo")}>
    Undo
  </Button>,
  <Button class="aw-quiet" title={titles?.[1]} disabled={!status.canRedo} onClick={() => onPress("redo")}>
    Redo
  </Button>,
];

// What annowidgets/widgets/explorer*.py send. Tasks and workers are named by their codes.
import type { Name } from "../kinds/kind";
import type { Point } from "../shared/spread";

export interface Setup {
  kind: string;
  nTasks: number;
  nLabels: number;
  workers: string[];
  labelCounts: Int32Array;
  vocabulary: Name[];
  notes: string[];
  formats: [name: string, title: string, holdsAnyTable: boolean][];
  hasCards: boolean;
}

export interface Frame {
  fit: { number: number; workers: Skills; overview: Overview };
  task: Task;
  list: Listing;
  status: Status;
}

export interface Skills {
  skill: Float32Array;
  low: Float32Array;
  high: Float32Array;
  /** By rank: 0 for the weakest, 1 for the best. */
  standing: Float32Array;
}

export interface Overview {
  tasks: Int32Array;
  /** Task i owns the labels from `starts[i]` to `starts[i + 1]`. */
  starts: Int32Array;
  gold: Uint8Array;
  confidence: Float32Array;
  workers: Int32Array;
  /** Each label's error, 255 standing for `top`. */
  heights: Uint8Array;
  top: number;
  complete: boolean;
}

export interface Source {
  text?: string;
  tokens?: string[];
  width?: number;
  height?: number;
  /** A web address, or true for a file that Python sends when asked. */
  image?: string | true;
  audio?: string | true;
  facts: [name: string, value: string][];
}

/** A distinct label. Its `rows` are the annotations that gave it: none for merged or typed answers. */
export interface Label {
  index: number;
  drawing: unknown;
  text: string;
  rows: number[];
}

export interface Task {
  code: number;
  id: string;
  source: Source;
  labels: Label[];
  workers: Int32Array;
  errors: Float32Array;
  points: Float32Array;
  confidence: number;
  tie: boolean;
  /** The label that is the answer: the gold, if there is any. */
  answer: number;
  answerAt: number | Point;
  goldAt: Point | null;
  goldTokens: number[];
  unsaved: boolean;
  contributions: [worker: number | null, weight: number, words: string][];
}

export type Mode = "tasks" | "queue" | "spot";

export interface Listing {
  mode: Mode;
  sort: string;
  search: string;
  worker: number | null;
  total: number;
  /** Of the task in hand. */
  position: number | null;
  start: number;
  rows: {
    task: number;
    id: string;
    gist: string;
    confidence: number;
    gold: boolean;
    unsaved: boolean;
    changed: boolean;
  }[];
}

export interface Status {
  model: string;
  phase: "fitting" | "compiling" | "idle" | "failed" | "closed";
  error: string | null;
  changes: string;
  nChanged: number;
  notes: string[];
  nGold: number;
  nUnsaved: number;
  log: string | null;
  canUndo: boolean;
  canRedo: boolean;
}

export interface Estimate {
  estimate: number;
  low: number;
  high: number;
  n_gold: number;
}

export interface Findings {
  quality?: Estimate & { basis: string };
  curve?: Estimate[];
  flags?: { worker: number; flag: string; evidence: string }[] | null;
  error?: string;
}

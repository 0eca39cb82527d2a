// What annowidgets/views/status.py sends, and what every widget that shows a review answers.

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

export interface StatusRequests {
  undo(): null;
  redo(): null;
  stop(): null;
  /** Without a path, tries the present log again. */
  save(payload: { path?: string }): null;
}

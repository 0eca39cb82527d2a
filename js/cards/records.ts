// What annowidgets/widgets/cards_backend.py sends. A worker or task `code` is its position in the data.

export interface Example {
  id: number;
  task: string;
  task_code: number;
  worker: string;
  before: string;
  word: string;
  after: string;
  given: string;
  inferred: string;
  confidence: number;
  is_mistake: boolean;
  is_gold: boolean;
}

export interface Cluster {
  id: string;
  category: string;
  is_mistake: boolean;
  is_finding: boolean;
  title: string;
  headline: string;
  features: string[];
  size: number;
  chances: number;
  rate: number;
  others_rate: number | null;
  ratio: number | null;
  comparison: string;
  examples: Example[];
  n_workers: number;
  workers: number[];
}

export interface Confusion {
  classes: string[];
  counts: number[][];
}

export interface Card {
  worker: number;
  headline: string;
  confusion: Confusion;
  mistakes: Cluster[];
  correct: Cluster[];
}

/** All workers, by code. */
export interface Overview {
  names: string[];
  accuracy: ArrayLike<number>;
  low: ArrayLike<number>;
  high: ArrayLike<number>;
  n_labels: ArrayLike<number>;
  n_mistakes: ArrayLike<number>;
  unit: "token" | "task";
  /** What a wrong label could be corrected to. */
  classes: string[];
  notes: string[];
  /** For spans, where a mark on one word makes gold of its whole task. */
  marks_whole_task: boolean;
  /** Tasks whose marks could not be written to the gold log. */
  unsaved: number[];
  /** False while the model has yet to take in a gold mark. */
  has_all_marks: boolean;
}

/** What is drawn before Python has answered, and all there is to draw where no kernel runs. */
export interface Opening {
  overview: Overview;
  cards: Card[];
  team: Cluster[];
}

// What the explorer needs from a kind of label. annowidgets/kinds/ says what each kind's `Label` is.
import type { Child } from "../shared/dom";

export interface Picture {
  address: string;
  width: number;
  height: number;
}

/** One task, as a renderer sees it. */
export interface Setting<Label> {
  text?: string;
  tokens?: string[];
  /** The image's size in the labels' own unit, where the data gives it. */
  width?: number;
  height?: number;
  picture?: Picture;
  /** Every annotation of the task. */
  labels: Label[];
  /** What differences are marked against. */
  answer: Label;
  /** The classes, types or set members used anywhere in the data. */
  vocabulary: Name[];
}

export type Name = string | number | boolean;

export interface Editor {
  element: HTMLElement;
  /** The correction, in a form that the kind's Python `parse` reads. */
  value(): unknown;
}

export interface Draft<Label> {
  label: Label;
  /** The label as Python writes it. */
  text: string;
  /** Has Python parse a value; rejects with the reason why it is not a label. */
  check(value: unknown): Promise<Label>;
}

export interface Renderer<Label> {
  /** How annotations lie beside each other; one under another by default. */
  arrangement?: "columns" | "tiles";
  /** One line on how to read the drawings. */
  key?: string;
  /** Draws one annotation. */
  draw(label: Label, setting: Setting<Label>): Child;
  /** Draws the annotation in hand at full size, above the others. */
  stage?(label: Label, setting: Setting<Label>): Child;
  /** The parts of the source that the drawings already show. */
  shows?: "text" | "image";
  edit?(draft: Draft<Label>, setting: Setting<Label>): Editor;
}

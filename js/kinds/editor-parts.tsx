// The controls that editors are made of.
import { type Signal, signal } from "@preact/signals";
import { createContext, type RenderableProps, type TextareaHTMLAttributes } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { Button, Select } from "../shared/controls";
import { passFocus } from "../shared/hooks";
import { Chip, spell } from "./parts";
import type { Name } from "./renderer";

export interface Drafted {
  /** The correction so far, in a form that the kind's Python `parse` reads. */
  value: unknown;
  /** Why it is probably a slip. The form asks before it saves. */
  doubt?: string;
  /** Why it cannot be what was meant, though Python would make a label of it. The form refuses it. */
  fault?: string;
}

/** Where the form around an editor finds the correction. */
export const Draft = createContext(signal<Drafted>({ value: null }));

type EditorBoxProps = Drafted & { hint: string; onKeyDown?(event: KeyboardEvent): void };

/** It takes the focus from any control in it that goes away, so that keys keep working. */
export function EditorBox({ hint, onKeyDown, children, ...drafted }: RenderableProps<EditorBoxProps>) {
  const draft = useContext(Draft);
  useLayoutEffect(() => {
    draft.value = drafted;
  });
  return (
    <div class="aw-k-editor" tabIndex={-1} data-refocus="" onKeyDown={onKeyDown}>
      <div class="aw-k-hint">{hint}</div>
      {children}
    </div>
  );
}

/** The doubt about a text that had something in it, and now has nothing. */
export function emptied(before: string, now: string): string | undefined {
  if (before.trim() && !now.trim()) return "The text is empty.";
}

export function TextBox({ text, ...rest }: TextareaHTMLAttributes & { text: Signal<string> }) {
  const first = useRef(text.peek()).current;
  const write = ({ target }: Event) => (text.value = (target as HTMLTextAreaElement).value);
  return <textarea class="aw-input" {...rest} defaultValue={first} onInput={write} />;
}

interface TogglesProps<Option> {
  title?: string;
  options: Option[];
  vocabulary: Name[];
  on: (Option | undefined)[];
  onPress(option: Option): void;
}

export const Toggles = <Option extends Name>({
  title,
  options,
  vocabulary,
  on,
  onPress,
}: TogglesProps<Option>) => (
  <div class="aw-k-row">
    {title && <span class="aw-k-hint">{title}</span>}
    {options.map((option) => (
      <Button aria-pressed={on.includes(option)} onClick={() => onPress(option)}>
        <Chip name={option} vocabulary={vocabulary} />
      </Button>
    ))}
  </div>
);

type NumberProps = { label: string; value: number; invalid?: boolean; onChange(value: number): void };

export function NumberInput(props: NumberProps) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => passFocus(input.current), []);
  // What is being typed, such as "1.0" or "-", must not be rewritten as the number that it stands for.
  useLayoutEffect(() => {
    if (input.current && !Object.is(input.current.valueAsNumber, props.value))
      input.current.value = Number.isNaN(props.value) ? "" : String(props.value);
  }, [props.value]);
  return (
    <input
      ref={input}
      class="aw-input aw-k-number"
      type="number"
      step="any"
      aria-label={props.label}
      aria-invalid={props.invalid}
      title={props.label}
      onInput={(event) => props.onChange(event.currentTarget.valueAsNumber)}
    />
  );
}

/** Nothing for a part that has no type. */
export function TypeSelect(props: {
  label?: string;
  value?: Name;
  vocabulary: Name[];
  onChange(name: Name): void;
}) {
  const { label = "Type", value, vocabulary, onChange } = props;
  if (value === undefined) return null;
  const options = [...new Set([...vocabulary, value])].map((name) => [name, spell(name)] as const);
  return <Select label={label} options={options} value={value} onChange={onChange} />;
}

/**
 * For a button that goes when it is pressed: the second click of two would hit the one that takes its place.
 * Unlike with a button that acts only once, further clicks count, so that a list can be cleared quickly.
 */
export const unlessDoubled = (action: () => void) => (event: MouseEvent) => event.detail !== 2 && action();

export const RemoveButton = ({ thing, onClick }: { thing: string; onClick(): void }) => (
  <Button class="aw-quiet" aria-label={`Remove ${thing}`} title="Remove" onClick={unlessDoubled(onClick)}>
    ×
  </Button>
);

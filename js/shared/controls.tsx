import { Signal } from "@preact/signals";
import type { ButtonHTMLAttributes, ComponentChildren, HTMLAttributes, TargetedKeyboardEvent } from "preact";
import { reliabilityColour } from "./colours";
import { passFocus } from "./hooks";

type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement> & {
  class?: string;
  /** For a button that changes what lies under the pointer: a double click or a held key is one press. */
  once?: boolean;
};

const DOUBLE_CLICK = { ms: 500, pixels: 12 };
let lastClick: MouseEvent | undefined;

/** The browser's own count starts again if the hand drifts by a few pixels. */
function isSecondClick(click: MouseEvent): boolean {
  if (!click.detail) return false;
  const first = lastClick;
  lastClick = click;
  if (!first || click.timeStamp - first.timeStamp > DOUBLE_CLICK.ms) return click.detail > 1;
  return Math.hypot(click.clientX - first.clientX, click.clientY - first.clientY) < DOUBLE_CLICK.pixels;
}

export function BareButton({ disabled, once, onClick, ...rest }: ButtonProps) {
  const single: ButtonProps = {
    onClick: (event) => isSecondClick(event) || onClick?.(event),
    onKeyDown: (event) => event.repeat && event.key === "Enter" && event.preventDefault(),
  };
  // A button that is really disabled would drop the focus.
  const state = disabled ? { "aria-disabled": true } : once ? (single as object) : { onClick };
  return <button type="button" ref={passFocus} {...state} {...(rest as object)} />;
}

export const Button = (props: ButtonProps) => (
  <BareButton {...props} class={`aw-button ${props.class ?? ""}`} />
);

export const Link = (props: ButtonProps) => <BareButton class="aw-link" {...props} />;

/** A worker's standing, from 0 to 1, as a colour. */
export const Dot = ({ standing }: { standing: number }) => (
  <i class="aw-dot" style={{ background: reliabilityColour(standing) }} />
);

type InputProps = HTMLAttributes<HTMLInputElement> & {
  text: Signal<string>;
  type?: "search";
  placeholder?: string;
};

export function Input({ text, onInput, ...rest }: InputProps) {
  const write: typeof onInput = (event) => {
    text.value = event.currentTarget.value;
    onInput?.(event);
  };
  return <input class="aw-input" {...(rest as object)} value={text.value} onInput={write} />;
}

interface Choice<Value, Title> {
  options: (readonly [value: Value, title: Title])[];
  /** A signal is set to the user's choice, unless `onChange` sees to that. */
  value: Value | Signal<Value>;
  onChange?(value: Value): void;
}

function bind<Value>({ value, onChange }: Choice<Value, unknown>): [Value, (chosen: Value) => void] {
  if (!(value instanceof Signal)) return [value, (chosen) => onChange?.(chosen)];
  return [value.value, onChange ?? ((chosen) => (value.value = chosen))];
}

/** Options that are their own titles. */
export const titled = <Name extends string>(names: readonly Name[]) =>
  names.map((name) => [name, name] as const);

/** The user's choice stays on show until `value` changes, so a late reply does not flip it back. */
export function Select<Value>(props: Choice<Value, string> & { label: string }) {
  const [value, choose] = bind(props);
  const change = ({ target }: Event) => choose(props.options[(target as HTMLSelectElement).selectedIndex][0]);
  return (
    <select ref={passFocus} class="aw-input" aria-label={props.label} onChange={change}>
      {props.options.map(([own, title]) => (
        <option key={own} selected={own === value}>
          {title}
        </option>
      ))}
    </select>
  );
}

/** With `arrows`, the tabs are one stop for Tab, and the arrow keys move between them. */
export function Tabs<Value>({ arrows, ...props }: Choice<Value, ComponentChildren> & { arrows?: boolean }) {
  const [{ options }, [value, choose]] = [props, bind(props)];
  function turn({ key, currentTarget }: TargetedKeyboardEvent<HTMLElement>): void {
    const step = { ArrowLeft: options.length - 1, ArrowRight: 1 }[key];
    if (!step || !arrows) return;
    const next = (options.findIndex(([own]) => own === value) + step) % options.length;
    choose(options[next][0]);
    (currentTarget.children[next] as HTMLElement).focus();
  }
  const tabs = options.map(([own, title]) => {
    const tabIndex = arrows && own !== value ? -1 : 0;
    return (
      <BareButton role="tab" aria-selected={own === value} tabIndex={tabIndex} onClick={() => choose(own)}>
        {title}
      </BareButton>
    );
  });
  return (
    <div class="aw-tabs" role="tablist" onKeyDown={turn}>
      {tabs}
    </div>
  );
}

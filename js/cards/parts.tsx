// Small pieces that several parts of the cards use.
import type { ComponentChildren, ComponentProps } from "preact";
import { BareButton } from "../shared/controls";
import type { Props } from "./state";

export const WAITING = "Waiting for the kernel…";

export const TextButton = (props: ComponentProps<typeof BareButton>) => (
  <BareButton class="aw-c-link" {...props} />
);

interface FoldProps extends Props {
  /** What it is remembered by, since a refit may move it to another group. */
  name: string;
  head: ComponentChildren;
  openAtFirst: boolean;
  children: ComponentChildren;
}

/** A heading that opens and closes its children. */
export function Fold({ state, name, head, openAtFirst, children }: FoldProps) {
  const open = state.opened.of(name, openAtFirst);
  return (
    <>
      <BareButton class="aw-c-fold" aria-expanded={open.value} onClick={() => (open.value = !open.value)}>
        {head}
      </BareButton>
      {open.value && <div class="aw-c-folded">{children}</div>}
    </>
  );
}

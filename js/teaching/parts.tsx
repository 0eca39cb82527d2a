import "./teaching.css";
import type { RenderableProps } from "preact";
import { clamp } from "../shared/format";

/** A bar filled to `share`, from 0 to 1. Its children are marks on it. */
export const Bar = ({ share, colour, children }: RenderableProps<{ share: number; colour?: string }>) => (
  <span class="aw-t-bar" aria-hidden>
    <i style={{ width: `${clamp(share, 0, 1) * 100}%`, background: colour }} />
    {children}
  </span>
);

export const Heading = ({ title, hint, children }: RenderableProps<{ title: string; hint?: string }>) => (
  <h3>
    {title}
    <span class="aw-muted">{hint}</span>
    {children}
  </h3>
);

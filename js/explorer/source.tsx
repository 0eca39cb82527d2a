import type { Renderer } from "../kinds/renderer";
import { passFocus } from "../shared/hooks";
import type { Media } from "./media";
import type { Source } from "./records";

type Props = Pick<Renderer<unknown>, "shows"> & { source: Source; media: Media };

/** What the workers saw, as far as the annotations' own drawings do not show it. */
export function TaskSource({ source, media: { problem, picture, audio }, shows }: Props) {
  const text = source.text ?? source.tokens?.join(" ");
  const facts = source.facts.map(([name, value]) => (
    <span>
      <span class="aw-muted">{name}</span> {value}
    </span>
  ));
  return (
    <div ref={passFocus} class="aw-x-source">
      {problem && <div class="aw-error">{problem}</div>}
      {!!text && shows !== "text" && (
        <div class="aw-k-text" dir="auto">
          {text}
        </div>
      )}
      {picture && shows !== "image" && <img src={picture.address} alt="What the workers saw" />}
      {audio && <audio controls preload="none" src={audio} />}
      {facts.length > 0 && <div class="aw-x-facts">{facts}</div>}
    </div>
  );
}

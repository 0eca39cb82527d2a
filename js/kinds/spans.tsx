import type { RenderableProps } from "preact";
import { Nothing, spell, tint } from "./parts";
import type { DrawingProps, Name, Renderer, Setting } from "./renderer";
import { excerpt, type Span, Strip } from "./span-parts";
import { SpansEditor } from "./spans-editor";

const SHORT_TEXT = 280;

const isLong = ({ text = "" }: Setting<Span[]>) => text.length > SHORT_TEXT;

function Mark(props: RenderableProps<{ type?: Name; vocabulary: Name[]; agreed: boolean; named: boolean }>) {
  return (
    <mark class={props.agreed ? "" : "aw-k-differs"} style={tint(props.type, props.vocabulary)}>
      {props.children}
      {props.named && props.type !== undefined && <small>{spell(props.type)}</small>}
    </mark>
  );
}

/** The whole text, cut wherever a span of the label or of the answer starts or ends. */
function OnText({ label, setting: { text = "", answer, vocabulary } }: DrawingProps<Span[]>) {
  const characters = [...text];
  const edges = [...label, ...answer].flatMap((span) => [span[0], span[1]]);
  const cuts = [...new Set([0, characters.length, ...edges])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, index) => {
    const covers = (span: Span) => span[0] < end && span[1] >= end;
    const words = characters.slice(cuts[index], end).join("");
    const own = label.find(covers);
    if (!own) return answer.some(covers) ? <span class="aw-k-missed">{words}</span> : words;
    const agreed = answer.some((span) => covers(span) && span[2] === own[2]);
    return (
      <Mark type={own[2]} vocabulary={vocabulary} agreed={agreed} named={own[1] === end}>
        {words}
      </Mark>
    );
  });
  return (
    <div class="aw-k-text aw-k-marked" dir="auto">
      {pieces}
    </div>
  );
}

export const spans: Renderer<Span[]> = {
  legend: "Solid underline: not in the answer. Dotted: left out.",
  shows: "text",
  Enlarged: OnText,
  enlarges: isLong,
  Editor: SpansEditor,

  Drawing({ label, setting }) {
    if (setting.text && !isLong(setting)) return <OnText label={label} setting={setting} />;
    const characters = [...(setting.text ?? "")];
    const isAgreed = (span: Span) =>
      setting.answer.some(([start, end, type]) => start < span[1] && end > span[0] && type === span[2]);
    const excerpts = label.map((span) => [
      <Mark type={span[2]} vocabulary={setting.vocabulary} agreed={isAgreed(span)} named>
        {excerpt(span, characters)}
      </Mark>,
      " ",
    ]);
    return [
      <Strip label={label} setting={setting} />,
      <div class="aw-k-marked aw-k-excerpts">{label.length ? excerpts : <Nothing of="spans" />}</div>,
    ];
  },
};

import type { RenderableProps } from "preact";
import { Gold, goldPartsOf, Nothing, spell, tint } from "./parts";
import type { DrawingProps, Name, Renderer, Setting } from "./renderer";
import { excerpt, overlap, type Span, Strip } from "./span-parts";
import { SpansEditor } from "./spans-editor";

const SHORT_TEXT = 280;

const isLong = ({ text = "" }: Setting<Span[]>) => text.length > SHORT_TEXT;

type MarkProps = { type?: Name; vocabulary: Name[]; agreed: boolean; ending: Span[] };

/** The spans that end here are named. */
function Mark({ type, vocabulary, agreed, ending, children }: RenderableProps<MarkProps>) {
  return (
    <mark class={agreed ? "" : "aw-k-differs"} style={tint(type, vocabulary)}>
      {children}
      {ending.map((span) => span[2] !== undefined && <small>{spell(span[2])}</small>)}
    </mark>
  );
}

/** The whole text, cut wherever a span of the label, a span of the answer or a gold part starts or ends. */
function OnText({ label, setting }: DrawingProps<Span[]>) {
  const { text = "", answer, vocabulary } = setting;
  const [characters, gold] = [[...text], goldPartsOf(label, setting)];
  const edges = [...label, ...answer, ...gold].flatMap((span) => [span[0], span[1]]);
  const cuts = [...new Set([0, characters.length, ...edges])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, index) => {
    const covers = (span: Span) => span[0] < end && span[1] >= end;
    const plain = characters.slice(cuts[index], end).join("");
    const words = gold.some(covers) ? <Gold>{plain}</Gold> : plain;
    // Of nested spans, the innermost gives the colour.
    const own = label.filter(covers).sort((a, b) => a[1] - a[0] - (b[1] - b[0]));
    if (!own.length) return answer.some(covers) ? <span class="aw-k-missed">{words}</span> : words;
    const agreed = own.every(([, , type]) => answer.some((span) => covers(span) && span[2] === type));
    return (
      <Mark
        type={own[0][2]}
        vocabulary={vocabulary}
        agreed={agreed}
        ending={own.filter((span) => span[1] === end)}
      >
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
      setting.answer.some((other) => overlap(other, span) && other[2] === span[2]);
    const excerpts = label.map((span) => [
      <Mark type={span[2]} vocabulary={setting.vocabulary} agreed={isAgreed(span)} ending={[span]}>
        {excerpt(span, characters)}
      </Mark>,
      " ",
    ]);
    // In a long text the gold words may be out of sight, or in no span at all.
    const gold = goldPartsOf(label, setting).map((part) => [<Gold>{excerpt(part, characters)}</Gold>, " "]);
    return [
      <Strip label={label} setting={setting} />,
      <div class="aw-k-marked aw-k-excerpts">{label.length ? excerpts : <Nothing of="spans" />}</div>,
      gold.length > 0 && <div class="aw-k-marked aw-k-excerpts">Checked: {gold}</div>,
    ];
  },
};

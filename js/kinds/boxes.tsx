import { count } from "../shared/format";
import { type Box, Frame, Outline } from "./box-parts";
import { BoxesEditor } from "./boxes-editor";
import type { DrawingProps, Renderer } from "./renderer";

/** A label's boxes beside the answer's; enlarged, with their names and over everybody's. */
function Boxes({ label, setting, enlarged }: DrawingProps<Box[]> & { enlarged?: boolean }) {
  const { labels, answer, vocabulary } = setting;
  return (
    <Frame setting={setting}>
      {enlarged && labels.flat().map((box) => <Outline box={box} look="faint" vocabulary={vocabulary} />)}
      {label.map((box) => (
        <Outline box={box} look="box" vocabulary={vocabulary} caption={enlarged ? box[4] : undefined} />
      ))}
      {label !== answer && answer.map((box) => <Outline box={box} look="dashed" vocabulary={vocabulary} />)}
    </Frame>
  );
}

export const boxes: Renderer<Box[]> = {
  arrangement: "tiles",
  legend: "Dashed: the answer's boxes. Faint: everyone's.",
  shows: "image",
  Drawing: (props) => [
    <Boxes {...props} />,
    <small class="aw-muted">{count(props.label.length, "box", "boxes")}</small>,
  ],
  Enlarged: (props) => <Boxes {...props} enlarged />,
  Editor: BoxesEditor,
};

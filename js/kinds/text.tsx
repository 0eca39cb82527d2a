import { useSignal } from "@preact/signals";
import { diff } from "./diff";
import { EditorBox, emptied, TextBox } from "./editor-parts";
import { Nothing } from "./parts";
import type { Renderer } from "./renderer";

interface Text {
  text: string;
}

/** The text stays readable as written: what it replaces or leaves out is told on hover. */
function Marked({ text, reference }: { text: string; reference: string }) {
  if (!text) return <Nothing of="text" />;
  const runs = diff(reference, text);
  const children = runs.map((run, index) => {
    if (run.change === "same") return run.text;
    if (run.change === "removed")
      return runs[index + 1]?.change !== "added" && <del title={`Leaves out “${run.text.trim()}”`} />;
    const words = run.text.trimEnd();
    const instead = runs[index - 1]?.change === "removed" && `Instead of “${runs[index - 1].text.trim()}”`;
    return [<ins title={instead || "Not in the answer"}>{words}</ins>, run.text.slice(words.length)];
  });
  return (
    <div class="aw-k-text" dir="auto">
      {children}
    </div>
  );
}

/** Any Python object, by its repr. It cannot be typed in. */
export const object: Renderer<Text> = {
  legend: "Shaded words differ from the answer; a notch marks words left out.",
  Drawing: ({ label, setting }) => <Marked text={label.text} reference={setting.answer.text} />,
};

export const text: Renderer<Text> = {
  ...object,

  Editor({ label }) {
    const typed = useSignal(label.text);
    return (
      <EditorBox hint="Type the right text." value={typed.value} doubt={emptied(label.text, typed.value)}>
        <TextBox text={typed} rows={5} dir="auto" aria-label="The right text" />
        {typed.value !== label.text && <Marked text={typed.value} reference={label.text} />}
      </EditorBox>
    );
  },
};

import { useSignal } from "@preact/signals";
import { Input } from "../shared/controls";
import { EditorBox, Toggles } from "./editor-parts";
import { Chip, Nothing } from "./parts";
import type { Name, Renderer } from "./renderer";

export const set: Renderer<Name[]> = {
  legend: "Outlined: not in the answer. Struck out: left out.",

  Drawing({ label, setting: { answer, vocabulary } }) {
    const chip = (name: Name, state: string) => <Chip name={name} vocabulary={vocabulary} state={state} />;
    return (
      <div class="aw-k-row">
        {label.length === 0 && <Nothing of="members" />}
        {label.map((name) => chip(name, answer.includes(name) ? "" : "aw-k-extra"))}
        {answer.map((name) => !label.includes(name) && chip(name, "aw-k-missing"))}
      </div>
    );
  },

  Editor({ label, setting: { labels, vocabulary } }) {
    const chosen = useSignal(label);
    const others = useSignal("");
    const names = [...new Set([...label, ...labels.flat(), ...vocabulary])];
    const numeric = names.length > 0 && names.every((name) => typeof name === "number");
    const typed = others.value
      .split(",")
      .map((name) => name.trim())
      .filter(Boolean)
      .map((name) => (numeric && Number.isFinite(+name) ? +name : name));
    function toggle(name: Name): void {
      const rest = chosen.value.filter((member) => member !== name);
      chosen.value = rest.length < chosen.value.length ? rest : [...rest, name];
    }
    return (
      <EditorBox
        hint="Click members to put them in or take them out, or type others."
        value={[...chosen.value, ...typed]}
      >
        <Toggles options={names} vocabulary={vocabulary} on={chosen.value} onPress={toggle} />
        <Input text={others} placeholder="Other members, with commas between" />
      </EditorBox>
    );
  },
};

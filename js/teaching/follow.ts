import type { AnyModel } from "@anywidget/types";
import { unpack } from "../shared/client";

/** Shows a packed trait now and whenever it changes. Returns the function that stops this. */
export function follow<Value>(model: AnyModel, trait: string, show: (value: Value) => void): () => void {
  const update = () => show(unpack(model.get(trait)));
  update();
  model.on(`change:${trait}`, update);
  return () => model.off(`change:${trait}`, update);
}

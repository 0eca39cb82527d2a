import type { RenderProps } from "@anywidget/types";
import { mountRoot } from "../shared/theme";
import { follow } from "../teaching/follow";
import { mountPlayground } from "../teaching/playground";

function render({ model, el }: RenderProps) {
  const { root, dispose } = mountRoot(el, "aw-t");
  const playground = mountPlayground(root, (task) => {
    model.set("task", task);
    model.save_changes();
  });
  const stop = follow(model, "_frame", playground.show);
  return () => {
    for (const end of [stop, playground.dispose, dispose]) end();
  };
}

export default { render };

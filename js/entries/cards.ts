import type { RenderProps } from "@anywidget/types";
import { mountCards } from "../cards";
import { statusBar } from "../cards/status";
import { connect, unpack } from "../shared/client";
import { mountRoot } from "../shared/theme";

function render({ model, el }: RenderProps) {
  const { root, dispose } = mountRoot(el, "aw-c-alone");
  const { request, close } = connect(model);
  const bar = statusBar(request);
  const cards = mountCards(root, { request: bar.request }, unpack(model.get("_opening")));
  root.append(bar.element);
  bar.show(model.get("_status"));
  const follow = () => {
    bar.show(model.get("_status"));
    cards.refresh();
  };
  model.on("change:_status", follow);
  return () => {
    model.off("change:_status", follow);
    cards.dispose();
    close();
    dispose();
  };
}

export default { render };

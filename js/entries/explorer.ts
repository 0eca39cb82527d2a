import type { RenderProps } from "@anywidget/types";
import { mountExplorer } from "../explorer";
import { Store } from "../explorer/store";
import { connect, unpack } from "../shared/client";
import { mountRoot } from "../shared/theme";

function render({ model, el }: RenderProps): () => void {
  const { root, dispose } = mountRoot(el, "aw-x");
  const client = connect(model);
  const store = new Store(unpack(model.get("setup")), unpack(model.get("frame")), client.request);
  const unmount = mountExplorer(root, store);

  const onFrame = () => store.receive(unpack(model.get("frame")));
  const onFindings = () => store.update({ findings: unpack(model.get("findings")) });
  model.on("change:frame", onFrame);
  model.on("change:findings", onFindings);
  onFindings();
  return () => {
    model.off("change:frame", onFrame);
    model.off("change:findings", onFindings);
    client.close();
    unmount();
    dispose();
  };
}

export default { render };

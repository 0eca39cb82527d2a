import type { RenderProps } from "@anywidget/types";
import { connect } from "../shared/client";
import { mountRoot } from "../shared/theme";
import { follow } from "../teaching/follow";
import { mountStepper } from "../teaching/stepper";

function render({ model, el }: RenderProps) {
  const { root, dispose } = mountRoot(el, "aw-t");
  const { request, close } = connect(model);
  const stepper = mountStepper(root, request);
  const stop = follow(model, "_frame", stepper.show);
  return () => {
    for (const end of [stop, stepper.dispose, close, dispose]) end();
  };
}

export default { render };

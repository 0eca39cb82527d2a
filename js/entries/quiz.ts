import type { RenderProps } from "@anywidget/types";
import { unpack } from "../shared/client";
import { mountRoot } from "../shared/theme";
import { mountQuiz } from "../teaching/quiz";

function render({ model, el }: RenderProps) {
  const { root, dispose } = mountRoot(el, "aw-t");
  const quiz = mountQuiz(root, unpack(model.get("_quiz")), (answers) => {
    model.set("_answers", answers);
    model.save_changes();
  });
  const follow = () => quiz.show(model.get("_answers"));
  follow();
  model.on("change:_answers", follow);
  return () => {
    model.off("change:_answers", follow);
    dispose();
  };
}

export default { render };

import { follow, store, widget } from "../shared/jupyter";
import { Playground } from "../teaching/playground";

export default widget((host) => (
  <Playground frames={follow(host, "_frame")} onTask={(task) => store(host, "task", task)} />
));

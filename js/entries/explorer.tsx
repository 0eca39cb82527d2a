import { Explorer } from "../explorer";
import type { Findings, Frame } from "../explorer/records";
import { ExplorerState } from "../explorer/state";
import { connect, follow, unpack, widget } from "../shared/jupyter";

export default widget((host) => {
  const [frames, findings] = [follow<Frame>(host, "frame"), follow<Findings>(host, "findings")];
  const state = new ExplorerState(unpack(host.model.get("setup")), frames, findings, connect(host));
  return <Explorer state={state} />;
});

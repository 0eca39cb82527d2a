import { Explorer } from "../explorer";
import { ExplorerState } from "../explorer/state";
import { connect, follow, unpack, widget } from "../shared/jupyter";

export default widget((host) => {
  const setup = host.model.get("setup");
  const state = new ExplorerState(
    unpack(setup),
    follow(host, "frame"),
    follow(host, "findings"),
    connect(host),
  );
  return <Explorer state={state} />;
});

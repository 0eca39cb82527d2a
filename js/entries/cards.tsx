import { StandaloneCards } from "../cards/standalone";
import { connect, follow, unpack, widget } from "../shared/jupyter";

export default widget((host) => (
  <StandaloneCards
    opening={unpack(host.model.get("_opening"))}
    frame={follow(host, "_frame")}
    client={connect(host)}
  />
));

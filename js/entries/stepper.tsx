import { connect, follow, widget } from "../shared/jupyter";
import { Player } from "../teaching/player";
import { Stepper } from "../teaching/stepper";

export default widget((host) => <Stepper player={new Player(follow(host, "_frame"), connect(host))} />);

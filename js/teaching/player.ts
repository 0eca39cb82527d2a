import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { type Client, type Payload, SLOW_MS } from "../shared/client";
import type { StepperFrame, StepperRequests } from "./records";

const PLAY_MS = 600;

/** Asks Python for the steps of a fit, one by one or in a run. */
export class Player {
  /** How many requests are under way. */
  readonly asking = signal(0);
  readonly playing = signal<symbol | null>(null);
  private readonly wanted = signal<number | null>(null);
  /** The step last asked for, so that quick presses add up. */
  readonly step = computed(() => this.wanted.value ?? this.frame.value.step);
  readonly isLast = computed(() => {
    const { finished, step, n_steps } = this.frame.value;
    return finished && step === n_steps - 1;
  });

  constructor(
    readonly frame: ReadonlySignal<StepperFrame>,
    readonly client: Client<StepperRequests>,
  ) {}

  async show(...[change]: Payload<StepperRequests["show"]>): Promise<void> {
    const { client } = this;
    this.asking.value++;
    client.problem.value = null;
    await client.watch(client.request("show", change), SLOW_MS).catch((error: Error) => {
      this.pause();
      client.problem.value = error.message;
    });
    if (!--this.asking.value) this.wanted.value = null;
  }

  go(step: number): Promise<void> {
    const { finished, n_steps } = this.frame.value;
    this.wanted.value = Math.max(0, finished ? Math.min(step, n_steps - 1) : step);
    return this.show({ step: this.wanted.value });
  }

  pause = (): void => {
    this.playing.value = null;
  };

  play = async (): Promise<void> => {
    const run = Symbol();
    this.playing.value = run;
    for (let step = this.isLast.value ? 0 : this.step.value + 1; this.playing.value === run; ) {
      await Promise.all([this.go(step), new Promise((resume) => setTimeout(resume, PLAY_MS))]);
      if (this.isLast.value && this.playing.value === run) this.pause();
      step = this.step.value + 1;
    }
  };
}

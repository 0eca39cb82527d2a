// Requests to Python. A widget lists its own as the methods of an interface: payload in, reply out.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";

export type Payload<Method> = Method extends (...payload: infer Given) => unknown ? Given : never;
export type Reply<Method> = Method extends (...payload: never) => infer Result ? Result : never;

/** Asks Python's `handle(name, payload)`. Rejects with a message that is fit to show. */
export type Request<Api> = <Name extends keyof Api & string>(
  name: Name,
  ...payload: Payload<Api[Name]>
) => Promise<Reply<Api[Name]>>;

export type Send = (name: string, payload?: unknown) => Promise<unknown>;

export const OVERDUE =
  "Waiting for the kernel. If no cell is running, this is a saved view: run its cell again.";
/** For requests that may have to compute something. */
export const SLOW_MS = 4000;

export interface Question {
  title: string;
  body: ComponentChildren;
  /** The buttons. `no` changes nothing. */
  no: string;
  yes: string;
  answer(yes: boolean): void;
}

export class Client<Api> {
  /** How many replies are late. */
  readonly overdue = signal(0);
  /** The latest failure of something that the user asked for. */
  readonly problem = signal<string | null>(null);
  /** What Python warned of in the latest request that had warnings. */
  readonly warnings = signal<string[]>([]);
  /** Whether the kernel that this view belongs to has ended. */
  readonly isGone = signal(false);
  /** What the user has yet to answer, in order. */
  readonly questions = signal<Question[]>([]);
  readonly request: Request<Api>;

  constructor(readonly send: Send) {
    this.request = send as never;
  }

  /** Clears what was said about earlier requests. */
  forget(): void {
    this.problem.value = null;
    this.warnings.value = [];
  }

  ask = (asked: Omit<Question, "answer">) =>
    new Promise<boolean>((resolve) => {
      const answer = (yes: boolean) => {
        this.questions.value = this.questions.value.filter((other) => other.answer !== answer);
        resolve(yes);
      };
      this.questions.value = [...this.questions.value, { ...asked, answer }];
    });

  /** Counts a reply as overdue while it takes longer than `limit` milliseconds. */
  watch<Value>(reply: Promise<Value>, limit = 2000): Promise<Value> {
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      this.overdue.value++;
    }, limit);
    return reply.finally(() => {
      clearTimeout(timer);
      if (late) this.overdue.value--;
    });
  }

  /** A request on the user's behalf: a failure or a long wait shows in the widget. True if it worked. */
  async act<Name extends keyof Api & string>(name: Name, ...payload: Payload<Api[Name]>): Promise<boolean> {
    try {
      await this.watch(this.request(name, ...payload));
      return true;
    } catch (error) {
      this.problem.value = (error as Error).message;
      return false;
    }
  }
}

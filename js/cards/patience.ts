import type { Request } from "../shared/client";

const PATIENCE_MS = 4000;
export const OVERDUE =
  "Waiting for the kernel. If no cell is running, this is a saved view: run its cell again.";

/** `request`, telling when a reply is overdue, and when it has come after all. */
export function watched(request: Request, tell: (overdue: boolean) => void): Request {
  return async <Reply>(name: string, payload?: object) => {
    let overdue = false;
    const timer = setTimeout(() => {
      overdue = true;
      tell(true);
    }, PATIENCE_MS);
    try {
      return await request<Reply>(name, payload);
    } finally {
      clearTimeout(timer);
      if (overdue) tell(false);
    }
  };
}

// The page's end of annowidgets/widgets/base.py: requests, replies and packed values.
import type { AnyModel } from "@anywidget/types";

/** Asks Python's `handle(name, payload)`. Rejects with a message that is fit to show. */
export type Request = <Reply = unknown>(name: string, payload?: object) => Promise<Reply>;

const ARRAYS = { uint8: Uint8Array, int32: Int32Array, float32: Float32Array };

/** Reads what Python's `pack` wrote: JSON in which NumPy arrays have become typed arrays. */
export function unpack<Value>(packed: ArrayBufferView | ArrayBuffer): Value {
  const bytes = ArrayBuffer.isView(packed)
    ? new Uint8Array(packed.buffer, packed.byteOffset, packed.byteLength)
    : new Uint8Array(packed);
  const body = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, body)), (_, value) => {
    if (!value?.$array) return value;
    // The copy also aligns the numbers, which a message's buffer need not do.
    const { buffer } = bytes.slice(body + value.start, body + value.end);
    return new ARRAYS[value.$array as keyof typeof ARRAYS](buffer);
  });
}

export function connect(model: AnyModel): { request: Request; close(): void } {
  const waiting = new Map<string, { resolve(reply: never): void; reject(error: Error): void }>();
  // Replies reach every view of a widget, so each view numbers its requests apart.
  const view = Math.random().toString(36).slice(2);
  let sent = 0;

  function receive(message: { reply: string; error?: string }, buffers: DataView[]): void {
    const asker = waiting.get(message.reply);
    waiting.delete(message.reply);
    if (message.error) asker?.reject(new Error(message.error));
    else asker?.resolve(unpack(buffers[0]));
  }

  model.on("msg:custom", receive);
  return {
    request: (name, payload = {}) =>
      new Promise((resolve, reject) => {
        const request = `${view}-${sent++}`;
        waiting.set(request, { resolve, reject });
        model.send({ request, name, payload });
      }),
    close: () => model.off("msg:custom", receive),
  };
}

// One interface for reading and stopping any source: a `ReadableStream`, an async iterable or an SDK's stream.
import { show } from "../arguments.js";
import { member } from "../member.js";
import { startMissed } from "./errors.js";

export interface Chunks {
  next(): Promise<IteratorResult<unknown>>;
  /** Call this when `next` reports the end. It throws if the source was aborted. */
  end(): void;
  /** Stops the source. If the source allows it, this works even while a read is waiting. */
  stop(): void;
}

/** The OpenAI and Anthropic SDKs' streams have a `controller`, Ollama's `abort`, and Node's `destroy`. */
interface Stoppable extends AsyncIterable<unknown> {
  controller?: { abort?(): void; signal?: AbortSignal };
  abort?(): void;
  destroy?(): void;
}

const has = (source: unknown, method: string) => typeof member(source, method) === "function";
const ignore = () => {};

export function chunksOf(source: unknown): Chunks {
  if (has(source, "getReader")) return read(source as ReadableStream);
  if (Symbol.asyncIterator in Object(source)) return iterate(source as Stoppable);
  const given = has(source, "then") ? "a promise. Await it first" : show(source);
  throw new TypeError(`\`source\` must be an async iterable, a ReadableStream or a Response, not ${given}`);
}

/**
 * Uses a reader, because not every browser can iterate a ReadableStream, and only a reader can cancel a pending read.
 */
function read(source: ReadableStream): Chunks {
  const reader = source.getReader();
  return {
    next: () => reader.read(),
    end: ignore,
    stop() {
      reader.cancel().catch(ignore);
      reader.releaseLock();
    },
  };
}

function iterate(source: Stoppable): Chunks {
  // The SDKs' `.stream()` helpers start reading at once, so an iterator that is made later misses events.
  const hasBegun = ["currentChatCompletionSnapshot", "currentMessage", "ended"].some((name) => member(source, name));
  if (source.controller && hasBegun) throw startMissed();
  const iterator = source[Symbol.asyncIterator]();
  let isDone = false;
  return {
    next: () => Promise.resolve(iterator.next()),
    end() {
      // The SDKs' streams end without an error when they are aborted.
      source.controller?.signal?.throwIfAborted();
      isDone = true;
    },
    stop() {
      if (isDone) return;
      // Abort the source first, because a generator's `return` waits for the pending read.
      source.controller?.abort?.();
      source.abort?.();
      source.destroy?.();
      Promise.resolve(iterator.return?.()).catch(ignore);
    },
  };
}

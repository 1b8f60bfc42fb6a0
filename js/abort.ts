import type { Rule } from "./arguments.js";
import { member } from "./member.js";

export const SIGNAL: Rule = ["an AbortSignal", (value) => typeof member(value, "aborted") === "boolean"];

/** Calls `listener` when `signal` is aborted, or at once if it already is. Returns a function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  else signal?.addEventListener("abort", listener, { once: true });
  return () => signal?.removeEventListener("abort", listener);
}

/** Waits for `work`, but rejects as soon as `signal` is aborted, even if the work itself ignores the signal. */
export function abortable<T>(work: T | PromiseLike<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(signal?.reason));
    Promise.resolve(work).then(resolve, reject).finally(stopListening);
  });
}

export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const waiting = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, milliseconds);
  });
  return abortable(waiting, signal).finally(() => clearTimeout(timer));
}

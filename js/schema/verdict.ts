import type { FieldError } from "./types.js";

export type Path = (string | number)[];

/** `unused` is what the schema dropped behind a preprocess step, and `error` is Zod's own. */
export type Verdict = { value: unknown; unused?: Path[] } | { fieldErrors: FieldError[]; error?: unknown };

/** Each call runs the caller's schema once. What its refinements throw is passed on. */
export interface Validator {
  validate(value: unknown): Verdict;
  validateAsync(value: unknown): Promise<Verdict>;
}

type PathSegment = PropertyKey | { readonly key: unknown };

/** A Standard Schema issue, with the two members by which Zod lists unknown keys. */
export interface Issue {
  readonly message: string;
  readonly path?: readonly PathSegment[];
  readonly code?: unknown;
  readonly keys?: readonly string[];
}

export function rejection(issues: readonly Issue[]): Verdict {
  // `Array.from`, because `flatMap` on a library's own subclass of Array would return that subclass.
  return { fieldErrors: Array.from(issues).flatMap(toFieldErrors) };
}

function toFieldErrors({ message, path = [], code, keys }: Issue): FieldError[] {
  if (code !== "unrecognized_keys" || !keys) return [{ path: formatPath(path), message }];
  // The stock message lists every key. One that the caller wrote is kept.
  const isStock = message.startsWith("Unrecognized key");
  return keys.map((key) => ({
    path: formatPath([...path, key]),
    message: isStock ? `Unrecognized key: ${JSON.stringify(key)}` : message,
  }));
}

export function formatPath(path: readonly PathSegment[]): string {
  return Array.from(path, (segment, position) => {
    const key = typeof segment === "object" ? segment.key : segment;
    if (typeof key === "number") return `[${key}]`;
    return position === 0 ? String(key) : `.${String(key)}`;
  }).join("");
}

export class AsyncSchemaError extends TypeError {}

export function asyncSchemaError(): TypeError {
  return new AsyncSchemaError(
    "`schema` is async and cannot be checked synchronously; use `repair` or `repairOutputAsync`",
  );
}

/** Keeps a promise that nobody will await from ending the process as an unhandled rejection. */
export function abandon(promise: PromiseLike<unknown>): void {
  promise.then(undefined, () => {});
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | null | undefined)?.then === "function";
}

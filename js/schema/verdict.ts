import type { Objection } from "../wasm/protocol.js";

export type Path = (string | number)[];

export const MAX_FIELD_ERRORS = 1000;

/**
 * A validator's answer. `unused` has one line of JSON for the path of each part that was dropped after a preprocess
 * step. `error` is Zod's own error. `untouched` is the whole value, if only an excerpt of it was validated and refused.
 * The objections are then complete only up to {@link MAX_FIELD_ERRORS}.
 */
export type Verdict =
  { value: unknown; unused?: string } | { objections: Objection[]; error?: unknown; untouched?: unknown };

/** Each call runs the caller's schema once. What its refinements throw is passed on. */
export interface Validator {
  validate(value: unknown): Verdict;
  validateAsync(value: unknown): Promise<Verdict>;
  /** Returns a validator for large values, which may check excerpts first, to refuse a value with fewer issues. */
  forLarge?(isMisfit: boolean): Validator;
}

export type PathSegment = PropertyKey | { readonly key: unknown; readonly origin?: string };

export const keyOf = (segment: PathSegment) => (typeof segment === "object" ? segment.key : segment);

export function formatPath(path: readonly PathSegment[]): string {
  return Array.from(path, keyOf)
    .map((key, position) => (typeof key === "number" ? `[${key}]` : `${position === 0 ? "" : "."}${String(key)}`))
    .join("");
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

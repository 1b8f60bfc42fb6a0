// Converts arguments that are JavaScript values to JSON for Rust, and back without losing Dates, bigints and the like.
import { isPlainObject } from "../arguments.js";
import { member } from "../member.js";
import { replaceSurrogateEscapes } from "../wasm/surrogates.js";

/** The parser's depth limit, less one level for an object around the value. */
const MAX_DEPTH = 511;

/**
 * Like `JSON.stringify`, but writes bigints as digits, and Sets and Maps as lists. Returns `undefined` if the value is
 * circular or too deep. With `isForComparing`, it also does so if an object such as a RegExp would become `{}`, since
 * all such objects would then compare equal.
 */
export function jsonOf(value: unknown, isForComparing = false): string | undefined {
  const parts: string[] = [];
  return write(value, parts, 1, isForComparing) ? parts.join("") : undefined;
}

function write(given: unknown, parts: string[], depth: number, isForComparing: boolean): boolean {
  const hasJsonForm = typeof given === "object" && typeof member(given, "toJSON") === "function";
  const value = hasJsonForm ? (given as { toJSON(): unknown }).toJSON() : given;
  if (typeof value !== "object" || value === null) {
    parts.push(typeof value === "bigint" ? String(value) : (JSON.stringify(value) ?? "null"));
    return true;
  }
  if (depth > MAX_DEPTH) return false;
  const isList = Array.isArray(value) || value instanceof Set || value instanceof Map;
  const members: [string, unknown][] = isList
    ? Array.from(value as Iterable<unknown>, (element) => ["", element])
    : Object.entries(value).filter(([, inner]) => inner !== undefined);
  if (isForComparing && members.length === 0 && !isList && !isContainer(value)) return false;
  parts.push(isList ? "[" : "{");
  const isWritten = members.every(([key, inner], index) => {
    parts.push(index > 0 ? "," : "", isList ? "" : `${JSON.stringify(key)}:`);
    return write(inner, parts, depth + 1, isForComparing);
  });
  parts.push(isList ? "]" : "}");
  return isWritten;
}

/** Returns a tool's result as text, or `undefined` if it has no JSON form. See `jsonOf` for `isForComparing`. */
export function resultText(result: unknown, isForComparing = false): string | undefined {
  try {
    return typeof result === "string" ? result : jsonOf(result, isForComparing);
  } catch {
    // A getter or a `toJSON` threw. The tool has still done its work.
    return undefined;
  }
}

/** Returns what a tool threw as text, for quoting in a nudge. */
export function errorText(error: unknown): string {
  const message = member(error, "message");
  return typeof message === "string" ? message : (resultText(error) ?? "");
}

const spellings = new WeakMap<object, string>();

/** Parses `json`, and remembers its text: if a schema wants a string, `2.10` must become "2.10" and not "2.1". */
export function parseKeepingSpelling(json: string): Record<string, unknown> {
  const value = JSON.parse(json);
  if (/\d[.e]/i.test(json)) spellings.set(value, json);
  return value;
}

/** `value` as JSON: the text that `parseKeepingSpelling` remembered, unless the value has been changed since. */
export function spellingOf(value: unknown): string | undefined {
  const [json, written] = [jsonOf(value), spellings.get(value as object)];
  return written && jsonOf(JSON.parse(written)) === json ? written : json;
}

/** Serialises a value for a server. Most servers refuse a lone surrogate, so each becomes U+FFFD. */
export function wellFormedJson(value: unknown): string {
  let json: string | undefined;
  try {
    json = JSON.stringify(value);
  } catch (error) {
    // `JSON.stringify` throws on a bigint, which `jsonOf` can write.
    json = jsonOf(value);
    if (json === undefined) throw error;
  }
  return replaceSurrogateEscapes(json, () => "\ufffd");
}

/** Puts each Date, bigint or other object of `original` back into `repaired`, where the repair left it as it was. */
export function withOriginals(repaired: unknown, original: unknown): unknown {
  if (!isContainer(original))
    return isBeyondJson(original) && jsonOf(original) === jsonOf(repaired) ? original : repaired;
  if (!isContainer(repaired)) return repaired;
  const lostKeys = Object.keys(original).filter((key) => !Object.hasOwn(repaired, key));
  const renamed = new Map(lostKeys.map((key) => [jsonOf(original[key]), original[key]]));
  for (const [key, value] of Object.entries(repaired)) {
    // JSON.parse made every key an own property, so even `__proto__` is written as data here.
    repaired[key] = withOriginals(value, Object.hasOwn(original, key) ? original[key] : renamed.get(jsonOf(value)));
  }
  return repaired;
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return Array.isArray(value) || isPlainObject(value);
}

function isBeyondJson(value: unknown): boolean {
  return typeof value === "number" ? !Number.isFinite(value) : typeof value === "bigint" || Object(value) === value;
}

import { formatNamed, type TimeOptions } from "./formats.js";
import type { Guide, Keywords } from "./guide-builder.js";

/** Marks an object or a tuple whose validator drops undeclared members, so that repair can report the loss. */
export const STRIP = "x-llmend-strip";

/** Marks a date whose validator takes any text, and would read most of it as local time. */
export const COERCE = "x-llmend-coerce";

/** Holds the schema that follows a preprocess step. It is not used for repair, only to tell which keys it declares. */
export const BEHIND = "x-llmend-behind";

/** Holds keywords that the validator checks in its own way. They guide no repair, and only go into messages. */
export const UNCHECKED = "x-llmend-unchecked";

export function unchecked(keywords: Keywords): Keywords {
  return Object.values(keywords).some((value) => value !== undefined) ? { [UNCHECKED]: keywords } : {};
}

export function dateOf(coerces: boolean | undefined): Keywords {
  return coerces ? { type: "Date", [COERCE]: true } : { type: "Date" };
}

export function literals(values: readonly unknown[]): Guide {
  const written = [...new Set(values)].filter(isJsonScalar);
  const listed = written.length === 1 ? { const: written[0] } : written.length > 1 && { enum: written };
  if (!values.some((value) => typeof value === "bigint")) return listed;
  return listed ? { anyOf: [listed, { type: "bigint" }] } : { type: "bigint" };
}

function isJsonScalar(value: unknown): boolean {
  return value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}

/** The values of a TypeScript enum, without the entries that map its numbers back to their names. */
export function enumValues(entries: Record<string, unknown>): unknown[] {
  const isReverseEntry = (key: string, value: unknown) =>
    typeof value === "string" && typeof entries[value] === "number" && String(entries[value]) === key;
  return Object.entries(entries).flatMap(([key, value]) => (isReverseEntry(key, value) ? [] : [value]));
}

/** One check of a library's schema, in the terms that a guide can hold. */
export type Check =
  | { kind: "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf"; limit: unknown }
  | { kind: "minLength" | "maxLength" | "length"; limit: unknown }
  | { kind: "pattern"; regex: unknown }
  | { kind: "format"; name: string }
  | { kind: "integer" }
  /** Changes the value, so later checks say nothing about the input. `keepsFormat` is for trimming and case changes. */
  | { kind: "transform"; keepsFormat?: boolean };

export function stringOf(checks: (Check | undefined)[]): Keywords {
  const applied = beforeTransform(checks);
  const { least, most } = lengths(applied);
  const regex = applied.map((check) => check.kind === "pattern" && check.regex).find(isPortable);
  const decisive = checks.find((it) => it?.kind === "format" || (it?.kind === "transform" && !it.keepsFormat));
  const format = decisive?.kind === "format" ? decisive.name : undefined;
  return {
    type: "string",
    minLength: least && codePointsIn(least),
    maxLength: most,
    pattern: regex?.source,
    ...unchecked({ format, minLength: least }),
  };
}

export function formatCheck(name: string | undefined, options?: TimeOptions): Check | undefined {
  const format = formatNamed(name, options);
  return format === undefined ? undefined : { kind: "format", name: format };
}

/** Most libraries count UTF-16 units, where JSON Schema counts code points: "😀" passes their `min(2)`. */
export function codePointsIn(units: number): number {
  return Math.ceil(units / 2);
}

export function isPortable(regex: unknown): regex is RegExp {
  return regex instanceof RegExp && (regex.flags === "" || regex.flags === "u");
}

export function numberOf(checks: (Check | undefined)[]): Keywords {
  const applied = beforeTransform(checks);
  const divisors = applied.filter((check) => check.kind === "multipleOf");
  return {
    type: applied.some(({ kind }) => kind === "integer") ? "integer" : "number",
    minimum: tightest(applied, Math.max, "minimum"),
    maximum: tightest(applied, Math.min, "maximum"),
    exclusiveMinimum: tightest(applied, Math.max, "exclusiveMinimum"),
    exclusiveMaximum: tightest(applied, Math.min, "exclusiveMaximum"),
    // Name a divisor only if there is just one. With several, a message might name one that the value satisfies.
    ...unchecked({ multipleOf: divisors.length === 1 ? tightest(divisors, Math.max, "multipleOf") : undefined }),
  };
}

export function arrayOf(items: Guide, checks: (Check | undefined)[]): Keywords {
  const { least, most } = lengths(beforeTransform(checks));
  return { type: "array", items, minItems: least, maxItems: most };
}

function beforeTransform(checks: (Check | undefined)[]): Check[] {
  const known = checks.filter((check) => check !== undefined);
  const end = known.findIndex(({ kind }) => kind === "transform");
  return end < 0 ? known : known.slice(0, end);
}

function lengths(checks: Check[]): { least?: number; most?: number } {
  const count = (limit?: number) =>
    limit !== undefined && Number.isSafeInteger(limit) && limit >= 0 ? limit : undefined;
  return {
    least: count(tightest(checks, Math.max, "minLength", "length")),
    most: count(tightest(checks, Math.min, "maxLength", "length")),
  };
}

function tightest(checks: Check[], pick: typeof Math.max, ...kinds: Check["kind"][]): number | undefined {
  const limits = checks
    .map((check) => kinds.includes(check.kind) && "limit" in check && check.limit)
    .filter((limit): limit is number => Number.isFinite(limit));
  return limits.length > 0 ? pick(...limits) : undefined;
}

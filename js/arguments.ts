// Checks the arguments of public functions, so that a wrong one throws a TypeError that names it. A `Rule` pairs the
// words for what is expected with the test for it.
import { member } from "./member.js";

export type Rule = [expected: string, holds: (value: unknown) => boolean];

export const oneOf = (choices: readonly unknown[]): Rule => [
  `one of ${choices.map(show).join(", ")}`,
  (value) => choices.includes(value),
];
export const ofType = (type: string): Rule => [`a ${type}`, (value) => typeof value === type];
export const wholeNumber = (least: number): Rule => [
  `a whole number, ${least} or more`,
  (value) => Number.isInteger(value) && (value as number) >= least,
];
/** A rule for a limit: a whole number from `least` up, or `Infinity` for no limit. */
export const limit = (least: number): Rule => {
  const [expected, holds] = wholeNumber(least);
  return [expected, (value) => value === Number.POSITIVE_INFINITY || holds(value)];
};
export const between = (least: number, most: number): Rule => [
  `a whole number from ${least} to ${most}`,
  (value) => Number.isInteger(value) && (value as number) >= least && (value as number) <= most,
];
export const NUMBER: Rule = ["a number", Number.isFinite];
export const FRACTION: Rule = [
  "a fraction from 0 to 1",
  (value) => typeof value === "number" && value >= 0 && value <= 1,
];
export const OBJECT: Rule = ["an object", isObject];
export const withMethod = (expected: string, method: string): Rule => [
  expected,
  (value) => typeof member(value, method) === "function",
];
export const STRING_OR_NULL: Rule = ["a string", (value) => value === null || typeof value === "string"];

/** Builds the table for `checkOptions`. The type makes sure that every option has a rule. */
export function rules<Options>(byName: Record<keyof Options, Rule>): Map<string, Rule> {
  return new Map(Object.entries(byName));
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

// The prototype is not compared with `Object.prototype`, which differs between realms (Jest, `node:vm`).
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function show(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
  if (typeof value === "string") return JSON.stringify(value);
  return Object(value) === value ? typeof value : String(value);
}

export function checkString(name: string, value: unknown): asserts value is string {
  if (typeof value !== "string") throw new TypeError(`\`${name}\` must be a string, not ${show(value)}`);
}

export function checkIsObject(options: unknown): asserts options is object {
  if (!isObject(options)) throw new TypeError(`\`options\` must be an object, not ${show(options)}`);
}

/** Throws a TypeError for an unknown option or a wrong value. An option that is `undefined` counts as absent. */
export function checkOptions(options: unknown, known: Map<string, Rule>): void {
  checkIsObject(options);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    const [expected, holds] = known.get(name) ?? [];
    if (!holds) throw new TypeError(`\`${name}\` is not an option. The options are ${[...known.keys()].join(", ")}`);
    if (!holds(value)) throw new TypeError(`\`${name}\` must be ${expected}, not ${show(value)}`);
  }
}

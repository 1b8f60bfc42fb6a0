import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { repairOutput } from "llmend";

export const STRATEGIES = [
  "strip-fences",
  "extract-json",
  "fix-json-syntax",
  "coerce-types",
  "fuzzy-match-keys",
  "remove-extra-fields",
];

export const string = { type: "string" };
export const number = { type: "number" };
export const integer = { type: "integer" };
export const boolean = { type: "boolean" };
export const array = (items) => ({ type: "array", items });
export const partial = (properties, rest) => ({ type: "object", properties, ...rest });
export const object = (properties, rest) => partial(properties, { required: Object.keys(properties), ...rest });
export const strict = (properties) => object(properties, { additionalProperties: false });

export const fenced = (text) => `\`\`\`json\n${text}\n\`\`\``;

/** The result of a repair that must succeed. */
export function repaired(input, schema, options) {
  const result = repairOutput({ input, schema, ...options });
  assert.equal(result.success, true, `refused ${inspect(input)}: ${result.errors[0]?.message}`);
  return result;
}

/** The result of a repair that must be refused. */
export function refused(input, schema, options) {
  const result = repairOutput({ input, schema, ...options });
  if (result.success) assert.fail(`accepted ${inspect(input)} as ${inspect(result.data)}`);
  assert.equal(result.data, null);
  assert.notEqual(result.errors.length, 0);
  return result;
}

export const paths = (result) => result.fieldErrors.map(({ path }) => path).sort();

/** The input with its edits applied. Edits inside stringified JSON share one span, and the first speaks for all. */
export function replay({ originalInput, edits }) {
  let text = "";
  let at = 0;
  for (const { start, end, replacement } of edits) {
    if (start < at) continue;
    text += originalInput.slice(at, start) + replacement;
    at = end;
  }
  return text + originalInput.slice(at);
}

/** One test for each row, named after its first cell. */
export function each(rows, check) {
  for (const row of rows) test(inspect(row[0], { breakLength: Infinity, maxStringLength: 80 }), () => check(...row));
}

export function random(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const below = (limit) => {
    state = Math.imul(state, 1664525) + 1013904223;
    return (state >>> 12) % limit;
  };
  return { below, pick: (choices) => choices[below(choices.length)] };
}

/** Cuts a text between any two code units, so also within a character. */
export const cutter = (rng) => (text) => {
  const [pieces, longest] = [[], rng.pick([1, 3, 12, 200])];
  for (let at = 0; at < text.length; at += pieces.at(-1).length)
    pieces.push(text.slice(at, at + 1 + rng.below(longest)));
  return pieces;
};

// Random schemas, as they are and with some of their keywords spoilt.
import assert from "node:assert/strict";
import { test } from "node:test";
import { random } from "../support.js";
import { asFunction, scripted } from "./support.js";

const SEEDS = Number(process.env.LLMEND_SEEDS ?? 60);
const VALUES = [1, 5, "a", "bb", null, [], [1], [1, "a"], ["a", "bb"], {}, { a: 1 }, { b: "a" }, { a: "bb", b: 5 }];

/** Keywords, and what a client might have sent in their place. */
const LEAVES = [
  [{ type: "string" }, { type: "text" }],
  [{ minimum: 3 }, { minimum: "3" }],
  [{ pattern: "^a" }, { pattern: "(^a" }],
  [{ required: ["a"] }, { required: "a" }],
  [{ allOf: [{ properties: { a: true }, required: ["a"] }] }, { allOf: [{ $ref: "https://schemas.test/a" }] }],
  [{ patternProperties: { "^b": { type: "string" } } }, { patternProperties: { "(^b": { type: "string" } } }],
  [{ prefixItems: [{ type: "number" }] }, { prefixItems: { type: "number" } }],
];
const PARENTS = [
  (a) => ({ not: a }),
  (a, b) => ({ oneOf: [a, b] }),
  (a, b) => ({ anyOf: [a, b] }),
  (a, b) => ({ allOf: [a, b] }),
  (a, then, c) => ({ if: a, then, else: c }),
  (a, then) => ({ if: a, then }),
  (a) => ({ contains: a, maxContains: 1 }),
  (a, b) => ({ properties: { a }, additionalProperties: b }),
  (a, b) => ({ additionalProperties: b, ...a }),
  (a, b) => ({ items: b, ...a }),
  (a) => ({ ...a, unevaluatedProperties: false }),
  (a) => ({ propertyNames: a }),
  (a) => ({ dependentSchemas: { a } }),
  (a, b) => ({ $ref: "#/$defs/shared", allOf: [{ anyOf: [a, b] }] }),
];

/** A schema, and its spoilt form. */
function pairOf(rng, depth) {
  if (depth === 0) {
    const [sound, spoilt] = rng.pick(LEAVES);
    return [sound, rng.pick([sound, sound, spoilt])];
  }
  const [parent, inner] = [rng.pick(PARENTS), [0, 1, 2].map(() => pairOf(rng, rng.pick([0, depth - 1])))];
  return [0, 1].map((side) => parent(...inner.map((pair) => pair[side])));
}

async function isDelivered(parameters, args) {
  const proxy = scripted([{ calls: [["t", args]] }], { repair: false, maxRetries: 0, maxToolErrors: 0 });
  return (await proxy.chat({ tools: [asFunction({ name: "t", parameters })] })).status === 200;
}

test("spoiling keywords never refuses a valid call, and a bad annotation changes no verdict", async () => {
  for (let seed = 0; seed < SEEDS; seed += 1) {
    const rng = random(seed);
    const [value, shared] = [pairOf(rng, 3), pairOf(rng, 0)];
    const [whole, spoilt] = [0, 1].map((side) => ({ properties: { v: value[side] }, $defs: { shared: shared[side] } }));
    for (const args of VALUES.map((v) => ({ v }))) {
      const shown = JSON.stringify({ seed, whole, spoilt, args });
      const isValid = await isDelivered(whole, args);
      assert.equal(await isDelivered({ ...whole, title: 5 }, args), isValid, shown);
      assert.ok(!isValid || (await isDelivered(spoilt, args)), shown);
    }
  }
});

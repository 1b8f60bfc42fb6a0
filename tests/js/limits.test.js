import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, test } from "node:test";
import { analyzeInput, isValid, repairJson } from "llmend";
import { z } from "zod";
import { array, each, number, object, refused, repaired } from "./support.js";

const MIB = 1024 * 1024;
const nest = (depth, leaf) => `${'{"a":'.repeat(depth)}${leaf}${"}".repeat(depth)}`;

/** The refusal names the limit, and the next call works. */
function checkLimit(result, reason, message) {
  assert.equal(result.errors[0].reason, reason);
  assert.match(result.errors[0].message, message);
  assert.equal(repairJson("[1,]"), "[1]");
}

describe("nesting of 512 passes, and 513 does not", () => {
  const jsonSchema = { anyOf: [number, object({ a: { $ref: "#" } })] };
  const zod = z.lazy(() => z.union([z.number(), z.object({ a: zod })]));
  each(
    [
      ["no schema", undefined, '"1"'],
      ["a recursive JSON Schema", jsonSchema, 1],
      ["a recursive Zod schema", zod, 1],
    ],
    (_, schema, leaf) => {
      const result = repaired(nest(512, "'1'"), schema);
      assert.equal(JSON.stringify(result.data), nest(512, leaf));
      assert.equal(result.repairedInput, nest(512, leaf));
      for (const leaf of ["1", "'1'"]) checkLimit(refused(nest(513, leaf), schema), "too-deep", /512/);
    },
  );
  test("a mismatch at the bottom is a refusal", () => {
    assert.equal(refused(nest(512, '"x"'), jsonSchema).errors[0].reason, "schema-mismatch");
  });
  test("stringified JSON counts towards it", () => {
    checkLimit(refused(nest(300, JSON.stringify(nest(300, 1))), jsonSchema), "too-deep", /512/);
  });
  test("in isValid and analyzeInput", () => {
    assert.deepEqual(
      [512, 513].map((depth) => isValid(jsonSchema, nest(depth, 1))),
      [true, false],
    );
    assert.match(analyzeInput(nest(513, 1)).issues[0].description, /512/);
  });
  test("a flood of openers", () => checkLimit(refused("[".repeat(MIB)), "too-deep", /512/));
});

describe("size", () => {
  const ofSize = (bytes) => `"${"x".repeat(bytes - 2)}"`;
  test("16 MiB passes, and one more byte needs maxInputBytes", () => {
    assert.equal(repaired(ofSize(16 * MIB)).data.length, 16 * MIB - 2);
    const input = ofSize(16 * MIB + 1);
    checkLimit(refused(input), "too-large", /maxInputBytes/);
    assert.equal(isValid(true, input), false);
    assert.match(analyzeInput(input).issues[0].description, /limit/);
    assert.equal(repaired(input, undefined, { maxInputBytes: 17 * MIB }).data.length, 16 * MIB - 1);
  });
  test("is counted in UTF-8", () => {
    assert.equal(repaired('"é😀"', undefined, { maxInputBytes: 8 }).data, "é😀");
    checkLimit(refused('"é😀"', undefined, { maxInputBytes: 7 }), "too-large", /7 bytes/);
  });
});

describe("10,000 edits are listed, and all are made and counted", () => {
  each([[10_000], [10_001], [50_000]], (count) => {
    const result = repaired(JSON.stringify(Array(count).fill("1")), array(number));
    assert.deepEqual([result.editCount, result.edits.length, result.edits.at(-1).path], [count, 10_000, "[9999]"]);
    assert.deepEqual(result.data, Array(count).fill(1));
    assert.equal(result.repairedInput, JSON.stringify(result.data));
  });
  test("an unlisted edit still sets the risk", () => {
    const input = `[${"True, ".repeat(10_001)}...]`;
    assert.equal(repaired(input).risk, "lossy");
    checkLimit(refused(input, undefined, { maxRisk: "guess" }), "too-risky", /maxRisk/);
  });
});

// Quadratic or exponential work on any of these would not end.
describe("repetitive input", () => {
  each([["{a"], ["[a "], ["```\n"], ["<think>"], ["/*"], ['"a" ']], (unit) => refused(`x ${unit.repeat(100_000)}`));
  each([["~"], ["`"], [" `<think>"]], (unit) => refused(`x ${unit.repeat(100_000)}`));
  test("nested unions", () => {
    const branch = (key) => ({ type: "object", properties: { a: { $ref: "#" }, [key]: number }, required: ["a"] });
    const schema = { anyOf: [number, branch("x"), branch("y")] };
    assert.equal(JSON.stringify(repaired(nest(16, '"1"'), schema).data), nest(16, 1));
  });
});

describe("costly schemas", () => {
  const chain = (length, link) => {
    const links = Array.from({ length }, (_, index) => [index, link({ $ref: `#/$defs/${index + 1}` })]);
    return { $defs: { ...Object.fromEntries(links), [length]: number }, $ref: "#/$defs/0" };
  };
  each([["anyOf"], ["oneOf"], ["allOf"]], (keyword) => {
    // With `multipleOf`, the shapes are not enough, and a validator has to try every way.
    const doubling = (length) => ({ ...chain(length, (next) => ({ [keyword]: [next, next] })), multipleOf: 1 });
    refused('"x"', doubling(8));
    assert.throws(() => refused('"x"', doubling(60)), { name: "TypeError", message: /too costly/ });
  });
  test("a long chain of references", () => {
    assert.equal(
      repaired(
        '"1"',
        chain(400, (next) => next),
      ).data,
      1,
    );
    assert.throws(
      () =>
        repaired(
          "1",
          chain(5000, (next) => next),
        ),
      { name: "TypeError", message: /512/ },
    );
  });
  test("a deep nest of unions", () => {
    const schema = Array.from({ length: 5000 }).reduce((inner) => ({ anyOf: [inner] }), number);
    assert.throws(() => repaired("1", schema), { name: "TypeError", message: /512/ });
  });
  test("a cycle of references that never enters the value", () => {
    const $defs = { a: { $ref: "#/$defs/b" }, b: { $ref: "#/$defs/a" } };
    for (const schema of [
      { $ref: "#" },
      { $defs: { a: { allOf: [{ $ref: "#" }, number] } }, $ref: "#/$defs/a" },
      { anyOf: [number, { not: { $ref: "#" } }] },
      object({ x: array({ $ref: "#/$defs/a" }) }, { $defs }),
    ]) {
      assert.throws(() => repaired("1", schema), { name: "TypeError", message: /"\$ref" leads back/ });
    }
    const usedTwice = { allOf: [{ $ref: "#/$defs/n" }, { $ref: "#/$defs/n" }], $defs: { ...$defs, n: number } };
    assert.equal(repaired('"1"', usedTwice).data, 1);
  });
  test("a pattern that backtracks", () => {
    const text = JSON.stringify([`${"a".repeat(50)}!`]);
    const faultWith = (pattern) => refused(text, array({ type: "string", pattern })).fieldErrors[0];
    assert.match(faultWith("^(a+)+$").message, /matching/);
    const { path, message } = faultWith("^(?=a)(a+)+\\1$");
    assert.deepEqual([path, /backtracking limit/.test(message)], ["[0]", true]);
  });
});

test("after a trap, here for want of memory, the next call works", () => {
  const script = `import { repairJson } from "llmend";
    try { repairJson(\`[\${"1,".repeat(4e6)}]\`); } catch (error) { console.log(error.code); }
    console.log(repairJson("[1,]"));`;
  const args = ["--wasm-max-mem-pages=400", "--input-type=module", "--eval", script];
  assert.equal(execFileSync(process.execPath, args, { encoding: "utf8" }), "INTERNAL\n[1]\n");
});

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { z } from "zod";
import { number, object, strict } from "./support.js";

const llmend = await import("llmend");
const { JsonSyntaxError, SchemaMismatchError, StructuredRepairError, UnrepairableError } = llmend;
// A bundle holds a copy of its own, as if two versions were installed.
const entryPoints = [fileURLToPath(import.meta.resolve("llmend"))];
const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
const copy = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString("base64")}`);

const classes = [
  ["UnrepairableError", "UNREPAIRABLE", { originalInput: "text", attempts: [] }],
  ["SchemaMismatchError", "SCHEMA_MISMATCH", { zodError: { issues: [] } }],
  ["JsonSyntaxError", "JSON_SYNTAX_ERROR", { position: 4, line: 2, column: 1 }],
];

for (const [name, code, fields] of classes) {
  describe(name, () => {
    const error = new llmend[name]("why", ...Object.values(fields));
    test("has its name, code and fields, mirrored in context", () => {
      assert.deepEqual([error.name, error.code, error.message], [name, code, "why"]);
      assert.deepEqual(error.context, fields);
      for (const [key, value] of Object.entries(fields)) assert.equal(error[key], value);
      assert.ok(error.stack.startsWith(`${name}: why`));
    });
    test("is recognised by another copy of the package", () => {
      assert.notEqual(copy[name], llmend[name]);
      assert.ok(error instanceof Error && error instanceof copy.StructuredRepairError);
      for (const [other] of classes) assert.equal(error instanceof copy[other], other === name);
    });
  });
}

test("the base class takes the caller's code and context", () => {
  const error = new StructuredRepairError("why", "MINE", { a: 1 });
  assert.deepEqual([error.name, error.code, error.context], ["StructuredRepairError", "MINE", { a: 1 }]);
  assert.ok(!(error instanceof SchemaMismatchError));
});

test("instanceof matches no look-alike, and no parent of a subclass", () => {
  class Mine extends JsonSyntaxError {}
  assert.ok(new Mine("why") instanceof Mine && new Mine("why") instanceof copy.JsonSyntaxError);
  assert.ok(!(new JsonSyntaxError("why") instanceof Mine));
  for (const value of [null, "x", new Error(), { name: "UnrepairableError", code: "UNREPAIRABLE" }]) {
    assert.ok(!(value instanceof UnrepairableError));
  }
});

test("a refusal carries its evidence", async () => {
  const [schema, input] = [object({ a: number }), "{a: 'few'}"];
  const result = llmend.repairOutput({ schema, input });
  const error = await llmend.repair(schema, input).catch((error) => error);
  assert.ok(error instanceof UnrepairableError);
  assert.equal(error.message, 'a: expected a number, got "few"');
  assert.deepEqual([error.originalInput, error.attempts, error.fieldErrors], [input, result.steps, result.fieldErrors]);
  assert.deepEqual({ ...error.result }, { ...result });
});

describe("the cause of a refusal", () => {
  const schema = strict({ a: number });
  const causeOf = async (...args) => (await llmend.repair(...args).catch((error) => error)).cause;

  test("is a JsonSyntaxError if the text cannot be read whole", async () => {
    for (const input of ["", "No.", '{"a": 1', '{"a": 1, ...}', "[".repeat(600)]) {
      assert.ok((await causeOf(schema, input)) instanceof JsonSyntaxError, input);
    }
    const { position, line, column, message } = await causeOf(schema, '{\n"a": }');
    assert.deepEqual([position, line, column, message.startsWith("line 2, column 6")], [7, 2, 6, true]);
  });

  test("is a SchemaMismatchError if the value does not fit", async () => {
    for (const [input, options] of [
      ['{"a": "few"}'],
      [JSON.stringify(schema)],
      ['{"a": 1, "b": 2}', { maxRisk: "guess" }],
    ]) {
      assert.ok((await causeOf(schema, input, options)) instanceof SchemaMismatchError, input);
    }
    const { zodError, fieldErrors } = await causeOf(z.object({ a: z.number() }), '{"a": "few"}');
    assert.deepEqual([zodError instanceof z.ZodError, fieldErrors[0].path], [true, "a"]);
  });
});

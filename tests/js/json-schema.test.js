import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { isValid, repairOutput } from "llmend";
import { z } from "zod";
import { LOOSELY_WRITTEN } from "./loose-schemas.js";
import { array, each, integer, number, object, partial, refused, repaired, string } from "./support.js";

const draft7 = { $schema: "http://json-schema.org/draft-07/schema#" };

describe("keywords are checked", () => {
  each(
    [
      // schema, a valid value, an invalid one
      [{ type: ["number", "null"] }, null, "x"],
      [{ enum: [1, "a"] }, "a", 2],
      [{ const: { a: 1 } }, { a: 1 }, { a: 2 }],
      [{ minItems: 1 }, [1], []],
      [{ maxItems: 1 }, [1], [1, 2]],
      [{ minLength: 2 }, "ab", "😀"],
      [{ maxLength: 1 }, "😀", "ab"],
      [{ pattern: "^(?!b)\\w+$" }, "ab", "ba"],
      [{ pattern: "^\\d$" }, "1", "١"],
      [{ minimum: 1 }, 1, 0.5],
      [{ maximum: 1 }, 1, 1.5],
      [{ multipleOf: 0.01 }, 19.99, 0.001],
      [{ uniqueItems: true }, [1, 2], [1, 1]],
      [{ format: "email" }, "a@example.com", "a"],
      [{ format: "uri" }, "https://example.com/a", "a b"],
      [{ format: "url" }, "https://example.com/a", "a b"],
      [{ format: "uuid" }, "123e4567-e89b-12d3-a456-426614174000", "123"],
      [{ format: "date-time" }, "2024-02-29T10:00:00Z", "2023-02-29T10:00:00Z"],
      [{ oneOf: [{ minimum: 1 }, { minimum: 2 }] }, 1, 2],
      [{ not: { const: 1 } }, 2, 1],
      [{ dependentRequired: { a: ["b"] } }, { a: 1, b: 2 }, { a: 1 }],
    ],
    (schema, valid, invalid) => {
      assert.deepEqual(repaired(JSON.stringify(valid), schema).data, valid);
      assert.notEqual(refused(JSON.stringify(invalid), schema).fieldErrors.length, 0);
      assert.deepEqual(
        [valid, invalid].map((value) => isValid(schema, JSON.stringify(value))),
        [true, false],
      );
    },
  );
});

describe("a schema whose meaning is clear is taken", () => {
  each(LOOSELY_WRITTEN, (schema, valid, invalid) => {
    assert.deepEqual(
      [valid, invalid].map((value) => isValid(schema, JSON.stringify(value))),
      [true, false],
    );
  });
});

describe("keywords guide the repair", () => {
  each(
    [
      [{ prefixItems: [number, string], items: integer }, '["1", 2, "3"]', [1, "2", 3]],
      [{ ...draft7, items: [number, string] }, '["1", 2]', [1, "2"]],
      [{ additionalProperties: number }, '{"a": "1"}', { a: 1 }],
      [partial({ a: { ...number, default: 1 } }), '{"b": "2"}', { b: "2" }],
      [{ allOf: [object({ a: number }), object({ b: string })] }, '{"a": "1", "b": 2}', { a: 1, b: "2" }],
      [{ $defs: { n: number }, ...array({ $ref: "#/$defs/n" }) }, '["1"]', [1]],
      [{ definitions: { n: number }, ...array({ $ref: "#/definitions/n" }) }, '["1"]', [1]],
      [partial({ n: number, next: { $ref: "#" } }), '{"next": {"next": {"N": "1"}}}', { next: { next: { n: 1 } } }],
    ],
    (schema, input, data) => assert.deepEqual(repaired(input, schema).data, data),
  );
  test("`items` as a tuple, with no `$schema`", () => {
    assert.deepEqual(repaired('["1", 2]', { type: "array", items: [number, string] }).data, [1, "2"]);
  });
});

describe("an unusable schema is a TypeError that names the cause", () => {
  each(
    [
      [{ $ref: "#/$defs/missing" }, /\$ref.*missing/],
      [partial({ a: { $ref: "other.json" } }), /\$ref.*other\.json/],
      [partial({ a: { pattern: "(" } }), /properties\.a\.pattern/],
      [{ patternProperties: { "[": {} } }, /patternProperties/],
      [{ type: "strnig" }, /type.*strnig/],
      [{ minimum: "3" }, /minimum/],
      [{ required: "a" }, /required/],
      [{ pattern: "a{,5}" }, /pattern/],
      [{ anyOf: [] }, /anyOf/],
      [{ $schema: "http://json-schema.org/draft-03/schema#", disallow: "string" }, /disallow/],
      [{ name: "string" }, /"name"/],
      [{ name: z.string() }, /z\.object/],
      [null, /null/],
      ["{}", /string/],
      [[], /array/],
    ],
    (schema, message) => {
      for (const input of ["{}", "no JSON"]) {
        assert.throws(() => repairOutput({ schema, input }), { name: "TypeError", message });
        assert.throws(() => isValid(schema, input), { name: "TypeError", message });
      }
      assert.deepEqual(repaired('"1"', number).data, 1);
    },
  );
});

test("many schemas in turn each keep their own meaning", () => {
  for (let turn = 0; turn < 600; turn++) {
    assert.equal(repaired(`"V${turn % 300}"`, { const: `v${turn % 300}` }).data, `v${turn % 300}`);
  }
});

test("OpenAPI's nullable adds null to the type beside it", () => {
  const lines = { items: { type: ["integer"], nullable: true }, type: "array", nullable: true };
  const schema = { properties: { note: { type: "string", nullable: true }, lines, id: { type: "string" } } };
  assert.deepEqual(repaired('{"note": null, "lines": [null, "1"]}', schema).data, { note: null, lines: [null, 1] });
  assert.equal(refused('{"lines": [{}]}', schema).fieldErrors[0].message, "expected an integer or null, got an object");
  refused("[null]", { items: { type: "string", nullable: false } });
});

test("a value outside its bounds is not reshaped to get round them", () => {
  for (const [anyOf, value] of [
    [[{ maximum: 5 }, { minimum: 10 }], 7],
    [[{ maxLength: 1 }, { minLength: 5 }], "123"],
    [[{ type: ["number", "array"], maximum: 5 }, { type: "null" }], 7],
  ]) {
    refused(JSON.stringify({ n: value }), { properties: { n: { anyOf } } });
  }
});

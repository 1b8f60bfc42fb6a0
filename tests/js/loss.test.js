// What hands over bare data refuses a loss by default. What hands over a result recovers.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  createRepairStream,
  Guardrails,
  repair,
  repairJson,
  repairSync,
  rescueToolCalls,
  retryPrompt,
  UnrepairableError,
} from "llmend";
import { z } from "zod";
import { array, each, fenced, number, object, partial, refused, repaired, strict, string } from "./support.js";

function refusalOf(schema, input, options) {
  let data;
  try {
    data = repairSync(schema, input, options);
  } catch (error) {
    if (error instanceof UnrepairableError) return error;
    throw error;
  }
  assert.fail(`accepted ${input} as ${JSON.stringify(data)}`);
}

const tagged = (kind, rest) => z.object({ kind: z.literal(kind), ...rest });
const Shape = z.discriminatedUnion("kind", [tagged("dot", { id: z.string() }), tagged("box", { side: z.number() })]);
const Noted = z.object({ a: z.string(), note: z.string().optional() });

describe("a cut", () => {
  each(
    [
      ['{"amount": 12', z.object({ amount: z.number() }), { amount: 12 }],
      ['{"amount": 12\n', object({ amount: number }), { amount: 12 }],
      ['{"path": "/srv/data/tm', object({ path: string }), { path: "/srv/data/tm" }],
      ['{"zip": 0471\n', object({ zip: string }), { zip: "0471" }],
      ['{"to": {"a": "x"', partial({ to: object({ a: string, b: string }) }), {}],
      ['[{"id":1,"q":2},{"id":2,"q"', z.array(z.object({ id: z.number(), q: z.number() })), [{ id: 1, q: 2 }]],
      ['{"tags": ["a"', object({ tags: array(string) }), { tags: ["a"] }],
      ['{"a": "x",', object({ a: string }), { a: "x" }],
      ['{"a": {', true, { a: {} }],
      ['{"a": "x"', Noted, { a: "x" }],
      ['{"in": {"a": "x"', z.object({ in: Noted }), { in: { a: "x" } }],
      ['{"a": "y"', z.preprocess((it) => it, Noted), { a: "y" }],
      ['{"a": "z"', { anyOf: [object({ a: string }), object({ a: string, b: string })] }, { a: "z" }],
      ['{"a": "x", "other": "y', strict({ a: string }), { a: "x" }],
      ['{"result": {"a": 12', object({ a: number }), { a: 12 }],
      ['{"ids": "[1, 2"}', object({ ids: array(number) }), { ids: [1, 2] }],
    ],
    (input, schema, arrived) => {
      const { message, result } = refusalOf(schema, input);
      assert.match(message, /cut off.*truncation: "recover"/);
      assert.deepEqual([result.errors[0].reason, result.partialData], ["truncated", arrived]);
      assert.deepEqual(repairSync(schema, input, { truncation: "recover" }), arrived);
      assert.deepEqual(repairSync(schema, input, { maxRisk: "lossy" }), arrived);
      assert.equal(repaired(input, schema).risk, "lossy");
      assert.equal(refused(input, schema, { truncation: "refuse", maxRisk: "lossy" }).errors[0].reason, "truncated");
      assert.match(retryPrompt(result), /cut off|ends before/);
      assert.doesNotMatch(retryPrompt(result), /truncation|recover/);
    },
  );

  test("is refused by each function that returns bare data", async () => {
    await assert.rejects(repair(array(number), "[1, 2"), UnrepairableError);
    assert.throws(() => repairJson("[1, 2"), UnrepairableError);
    assert.equal(repairJson("[1, 2", { truncation: "recover" }), "[1, 2]");
  });
});

describe("any other loss", () => {
  each(
    [
      ["[1,2,3,\n // ... 97 more items\n]", z.array(z.number()), /ellipsis/],
      ['{"a": NaN}', z.object({ a: z.number().nullable() }), /cannot hold/],
      ['{"id": 1234567890123456789}', z.object({ id: z.number() }), /cannot hold/],
      ['[{"id":1,\n "id":2}]', z.array(z.object({ id: z.number() })), /comes again/],
      ['{"ids": "[1, ...]"}', object({ ids: array(number) }), /ellipsis/],
      ['{"result": {"a": 1}, ...}', object({ a: number }), /wrapper/],
      ["[NaN, 1", true, /cannot hold/],
    ],
    (input, schema, loss) => {
      for (const options of [undefined, { truncation: "recover" }, { finishReason: "stop" }]) {
        const { message, result } = refusalOf(schema, input, options);
        assert.match(message, /lose data.*maxRisk: "lossy"/);
        assert.match(message, loss);
        assert.deepEqual(result.partialData, repaired(input, schema).data);
        assert.match(retryPrompt(result), /lose data at line \d+, column \d+: [A-Z]/);
        assert.doesNotMatch(retryPrompt(result), /maxRisk|lossy/);
      }
      assert.deepEqual(repairSync(schema, input, { maxRisk: "lossy" }), repaired(input, schema).data);
    },
  );
});

describe("what passes by default", () => {
  each(
    [
      ['{"a": "x", "b": NaN}', z.object({ a: z.string() }), { a: "x" }],
      ['{"a": "x"', object({ a: string }), { a: "x" }],
      ['{"a": {"b": true', true, { a: { b: true } }],
      ['{"ids": [1, 2]', object({ ids: array(number) }), { ids: [1, 2] }],
      ['{"First_Name": "Ada"', partial({ firstName: string }), { firstName: "Ada" }],
      ['{"kind": "dot", "id": "x"', Shape, { kind: "dot", id: "x" }],
      ['{"result": {"a": "x"', object({ a: string }), { a: "x" }],
      ['{"in": "{\\"a\\": \\"x\\""}', object({ in: object({ a: string }) }), { in: { a: "x" } }],
    ],
    (input, schema, data) => {
      assert.deepEqual(repairSync(schema, input), data);
      assert.equal(refusalOf(schema, input, { maxRisk: "guess" }).result.errors[0].reason, "too-risky");
    },
  );

  test("but a missing brace is refused by truncation: refuse, and after a token limit", () => {
    for (const options of [{ truncation: "refuse" }, { finishReason: "length" }]) {
      assert.equal(refusalOf(object({ a: string }), '{"a": "x"', options).result.errors[0].reason, "truncated");
    }
  });
});

describe("finishReason", () => {
  const stop = { finishReason: "stop" };

  describe("after stop, missing closers are a guess", () => {
    each(
      [
        ['{"amount": 12', partial({ amount: number, note: string }), { amount: 12 }],
        ['{"rows": [[1], [2', true, { rows: [[1], [2]] }],
        ['{"ids": "[1, 2"}', object({ ids: array(number) }), { ids: [1, 2] }],
      ],
      (input, schema, data) => {
        assert.deepEqual(repairSync(schema, input, { ...stop, truncation: "refuse" }), data);
        const { truncated, risk } = repaired(input, schema, stop);
        assert.deepEqual([truncated, risk], [false, "guess"]);
      },
    );
  });

  test("after stop, what is unfinished is still a loss", () => {
    for (const input of ['{"a": "x', '{"a": 1, "b', '{"a": 1, "b":', '{"a": 1,', '{"a": [', '{"a": 1, "b": -']) {
      assert.equal(refusalOf(true, input, stop).result.truncated, true, input);
    }
  });

  test("after stop, a last item that does not fit is a mismatch, and is not dropped", () => {
    const result = refused('[{"a": 1, "b": 2}, {"a": 3', array(object({ a: number, b: number })), stop);
    assert.deepEqual([result.errors[0].reason, result.fieldErrors[0].path], ["schema-mismatch", "[1].b"]);
  });

  test("after length, only strict JSON that shows its own end is whole", () => {
    const length = { finishReason: "length" };
    for (const input of ["12", `${fenced("[1]")}\nNo, wait`]) {
      assert.throws(() => repairJson(input, length), /cut off/);
      assert.equal(repaired(input, undefined, length).truncated, true);
    }
    assert.equal(repairJson("[1]\n\n", length), "[1]\n\n");
  });

  test("null and an unknown reason say nothing, and another type is an error", () => {
    for (const finishReason of [null, "other"]) assert.throws(() => repairJson("[1", { finishReason }), /cut off/);
    assert.throws(() => repairJson("[1]", { finishReason: 1 }), { name: "TypeError", message: /finishReason/ });
  });

  test("a stream takes it at its end", () => {
    const isCut = (...ending) => {
      const stream = createRepairStream();
      stream.push("[1, 2");
      return stream.end(...ending).truncated;
    };
    assert.deepEqual([isCut(), isCut(stop)], [true, false]);
    assert.throws(() => isCut({ reason: "stop" }), TypeError);
  });

  test("a call whose arguments lack a closer never runs", () => {
    const tools = [{ name: "pay", parameters: object({ to: string }) }];
    const { calls, rejected } = rescueToolCalls('<tool_call>{"name": "pay", "arguments": {"to": "Ada"', tools, stop);
    assert.deepEqual([calls, rejected[0].reason], [[], "truncated"]);
    const guard = new Guardrails({ tools, terminalTool: "pay" });
    assert.equal(guard.check([{ tool: "pay", args: '{"to": "Ada"' }], stop).action, "tool_error");
  });
});

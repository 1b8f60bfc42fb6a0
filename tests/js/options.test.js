import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  analyzeInput,
  isValid,
  repair,
  repairJson,
  repairOutput,
  repairOutputAsync,
  repairSync,
  retryPrompt,
} from "llmend";
import { z } from "zod";
import { each, fenced, number, object, refused, repaired } from "./support.js";

const schema = object({ a: number });
const entryPoints = {
  repair: (input, options) => repair(schema, input, options),
  repairSync: (input, options) => repairSync(schema, input, options),
  repairOutput: (input, options) => repairOutput({ schema, input, ...options }),
  repairOutputAsync: (input, options) => repairOutputAsync({ schema, input, ...options }),
  repairJson,
};

for (const [name, call] of Object.entries(entryPoints)) {
  describe(`callbacks of ${name}`, () => {
    async function heard(input, more) {
      const calls = { onRepair: [], onFailure: [] };
      const options = { onRepair: (x) => calls.onRepair.push(x), onFailure: (x) => calls.onFailure.push(x) };
      try {
        await call(input, { ...options, ...more });
      } catch (error) {
        assert.equal(error.code, "UNREPAIRABLE");
      }
      return calls;
    }
    test("neither runs on valid input", async () => {
      assert.deepEqual(await heard('{"a": 1}'), { onRepair: [], onFailure: [] });
    });
    test("onRepair hears of a cut", async () => {
      const { onRepair, onFailure } = await heard('{"a": 1,', { truncation: "recover" });
      assert.deepEqual(
        onRepair.map((x) => [x.success, x.truncated, x.risk]),
        [[true, true, "lossy"]],
      );
      assert.deepEqual(onFailure, []);
    });
    test("onFailure runs once", async () => {
      const { onRepair, onFailure } = await heard("no");
      assert.deepEqual(
        onFailure.map((x) => [x.originalInput, x.errors[0].code]),
        [["no", "JSON_PARSE_FAILED"]],
      );
      assert.deepEqual(onRepair, []);
    });
  });
}

test("onFailure hears of a mismatch, with the text after the text stage", (t) => {
  const onFailure = t.mock.fn();
  const originalInput = fenced("{a: 'x'}");
  const { errors, steps } = refused(originalInput, schema, { onFailure });
  assert.deepEqual(
    onFailure.mock.calls.map((call) => ({ ...call.arguments[0] })),
    [{ originalInput, lastAttempt: '{"a": "x"}', errors, steps }],
  );
});

test("a callback may repair, or throw", () => {
  const inner = [];
  assert.deepEqual(repaired("[1,]", undefined, { onRepair: () => inner.push(repairJson("[2,]")) }).data, [1]);
  assert.deepEqual(inner, ["[2]"]);
  assert.throws(() => repairJson("no", { onFailure: () => assert.fail("mine") }), { message: "mine" });
  assert.equal(repairJson("[3,]"), "[3]");
});

test("debug logs to standard error, and nothing is logged without it", (t) => {
  const [error, log] = ["error", "log"].map((name) => t.mock.method(console, name, () => {}).mock);
  repairJson("[1,]");
  assert.equal(error.callCount(), 0);
  repairJson("[1,]", { debug: true });
  assert.match(error.calls.flatMap((call) => call.arguments).join("\n"), /trailing comma/);
  assert.equal(log.callCount(), 0);
});

test("jsonSchema guides the repair, and the validator has the last word", () => {
  const opaque = z.custom((value) => value.a === 1);
  refused('{"a": "1"}', opaque);
  assert.deepEqual(repaired('{"a": "1"}', opaque, { jsonSchema: schema }).data, { a: 1 });
  refused('{"a": "2"}', opaque, { jsonSchema: schema });
});

test("an undefined option has its default", () => {
  const options = { strategies: undefined, maxRisk: undefined, truncation: undefined, onRepair: undefined };
  assert.equal(repairJson("['a']", options), '["a"]');
  assert.throws(() => repairJson('["a', options), /cut off/);
});

describe("a wrong option is a TypeError that names it", () => {
  each(
    [
      [{ debug: "yes" }],
      [{ strategies: "coerce-types" }],
      [{ strategies: ["coerce"] }],
      [{ maxRisk: "none" }],
      [{ truncation: true }],
      [{ maxInputBytes: 0 }],
      [{ maxInputBytes: 1.5 }],
      [{ maxInputBytes: "9" }],
      [{ maxInputBytes: NaN }],
      [{ onFailure: 1 }],
      [{ onRepair: {} }],
      [{ jsonSchema: "{}" }],
      [{ maxrisk: "safe" }],
    ],
    async (options) => {
      const expected = { name: "TypeError", message: new RegExp(`\`${Object.keys(options)}\``) };
      for (const call of Object.values(entryPoints))
        await assert.rejects(async () => call('{"a": 1}', options), expected);
    },
  );
  test("{ jsonSchema: null }", () => {
    assert.throws(() => repairJson("1", { jsonSchema: null }), { name: "TypeError", message: /`jsonSchema`/ });
  });
});

test("a wrong argument is a TypeError that names it", async () => {
  const naming = (name) => ({ name: "TypeError", message: new RegExp(`\`${name}\``) });
  for (const call of [...Object.values(entryPoints), analyzeInput, (input) => isValid(schema, input)]) {
    for (const input of [undefined, null, { a: 1 }]) await assert.rejects(async () => call(input), naming("input"));
  }
  await assert.rejects(repair(undefined, "1"), naming("schema"));
  await assert.rejects(repairOutputAsync(), naming("options"));
  assert.throws(() => repairOutput("[1]"), naming("options"));
  assert.throws(() => retryPrompt("[1]"), naming("result"));
});

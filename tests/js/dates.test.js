// No result depends on the machine's time zone, unless the caller asks for that.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Type } from "@sinclair/typebox";
import { type } from "arktype";
import { createRepairStream, Guardrails, repairJson, repairSync, rescueToolCalls, retryPrompt } from "llmend";
import { tool, Workflow, WorkflowRunner } from "llmend/runner";
import * as v from "valibot";
import { z } from "zod";
import { z as z3 } from "zod3";
import { scriptedClient } from "./runner/support.js";
import { each, paths, refused, repaired } from "./support.js";

// Nine hours ahead of UTC all year, so local time and UTC cannot be mistaken for each other.
process.env.TZ = "Asia/Tokyo";

const input = '{"at": "2026-03-01T09:00:00"}';
const [asUtc, asLocal] = [new Date("2026-03-01T09:00:00Z"), new Date("2026-03-01T00:00:00Z")];
const Meeting = z.object({ at: z.date() });
const Coerced = z.object({ at: z.coerce.date() });

describe("a time with no zone", () => {
  each(
    [
      ["Zod 4", Meeting],
      ["Zod 4, coerced", Coerced],
      ["Zod 3, coerced", z3.object({ at: z3.coerce.date() })],
      ["in a union", z.object({ at: z.date().nullable() })],
      ["Valibot", v.object({ at: v.date() })],
      ["ArkType", type({ at: "Date" })],
      ["TypeBox", Type.Object({ at: Type.Date() })],
    ],
    (_, schema) => {
      const result = refused(input, schema);
      assert.match(result.errors[0].message, /^at: .*time zone.*timeZone: "local" or "utc"/);
      assert.deepEqual([[...new Set(paths(result))], result.partialData], [["at"], JSON.parse(input)]);
      assert.match(retryPrompt(result), /at: .*time zone/);
      assert.doesNotMatch(retryPrompt(result), /timeZone/);
      refused(input, schema, { strategies: [] });
      assert.deepEqual(repairSync(schema, input, { timeZone: "utc" }), { at: asUtc });
      assert.deepEqual(repairSync(schema, input, { timeZone: "local" }), { at: asLocal });
    },
  );
});

test("it is found under a renamed key and in stringified JSON, beside other faults", () => {
  const schema = z.object({ startsAt: z.array(z.date()), n: z.number() });
  assert.deepEqual(paths(refused(`{"starts_at": "['2026-03-01 09:00']", "n": "few"}`, schema)), ["n", "startsAt[0]"]);
});

test("a zone that is written, and a date alone, mean the same under every option", () => {
  for (const timeZone of [undefined, "local", "utc"]) {
    const dates = repairSync(z.array(z.date()), '["2026-03-01T10:00:00+01:00", "2026-03-01"]', { timeZone });
    assert.deepEqual(dates, [asUtc, new Date("2026-03-01T00:00:00Z")]);
  }
});

test("a coerced date in another form than ISO 8601 is read only as local time", () => {
  const text = '{"at": "March 1, 2026 09:00"}';
  for (const timeZone of [undefined, "utc"]) assert.deepEqual(paths(refused(text, Coerced, { timeZone })), ["at"]);
  assert.deepEqual(repaired(text, Coerced, { timeZone: "local" }).data, { at: asLocal });
});

test("where no Date is made, the text stays as it is", () => {
  assert.equal(repairJson(input, { jsonSchema: Type.Object({ at: Type.Date() }) }), input);
  assert.deepEqual(repairSync(z.object({ at: z.union([z.date(), z.string()]) }), input), JSON.parse(input));
});

test("another zone is an error that names the option", () => {
  assert.throws(() => repairSync(Meeting, input, { timeZone: "Europe/Oslo" }), /`timeZone` must be one of/);
});

test("a stream's view leaves it out", () => {
  const viewOf = (options) => createRepairStream({ schema: Meeting, ...options }).push(`${input.slice(0, -1)}, "b"`);
  assert.deepEqual([viewOf({}), viewOf({ timeZone: "utc" })], [{}, { at: asUtc }]);
});

describe("in a tool's arguments", () => {
  const tools = [{ name: "book", parameters: Coerced }];

  test("rescue", () => {
    const text = `<tool_call>{"name": "book", "arguments": ${input}}</tool_call>`;
    assert.match(rescueToolCalls(text, tools).rejected[0].message, /at: .*time zone/);
    assert.deepEqual(rescueToolCalls(text, tools, { timeZone: "utc" }).calls[0].args, { at: asUtc });
  });

  test("Guardrails, for arguments as text and as an object", () => {
    for (const args of [input, JSON.parse(input)]) {
      const check = (options) =>
        new Guardrails({ tools, terminalTool: "book", ...options }).check([{ tool: "book", args }]);
      assert.match(check({}).nudge.content, /time zone/);
      assert.deepEqual(check({ timeZone: "utc" }).toolCalls[0].args, { at: asUtc });
    }
  });

  test("the runner", async () => {
    const book = tool({ ...tools[0], callable: ({ at }) => at });
    const workflow = new Workflow({ name: "test", tools: [book], terminalTool: "book", systemPromptTemplate: "Work." });
    const run = (options) => {
      const calls = [input, '{"at": "2026-03-01T00:00:00Z"}'].map((args) => [{ tool: "book", args }]);
      return new WorkflowRunner({ client: scriptedClient(calls), ...options }).run(workflow, "Book it.");
    };
    assert.deepEqual([await run({}), await run({ timeZone: "utc" })], [asLocal, asUtc]);
  });
});

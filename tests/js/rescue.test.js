import assert from "node:assert/strict";
import { test } from "node:test";
import { rescueToolCalls } from "llmend";
import { z } from "zod";
import { rescueCases } from "./cases.js";

const parameters = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
const hermes = (name, args) => `<tool_call>{"name": "${name}", "arguments": ${args}}</tool_call>`;

test("every labelled case gets its calls, or its outcome", () => {
  for (const { id, text, tools, finishReason, calls, outcome } of rescueCases) {
    const found = rescueToolCalls(text, tools, { finishReason });
    assert.deepEqual(
      found.calls.map(({ tool, args }) => ({ name: tool, arguments: args })),
      calls,
      id,
    );
    if (calls.length > 0) continue;
    const actual = found.rejected.length > 0 ? "refusal" : "prose";
    assert.equal(actual, outcome, id);
  }
});

test("takes a tool in any of its forms", () => {
  const forms = [
    { name: "count", parameters },
    { name: "count", parameters: z.object({ n: z.int() }) },
    { name: "count", input_schema: parameters },
    { name: "count", inputSchema: parameters },
    { type: "function", function: { name: "count", parameters, strict: true } },
  ];
  for (const tool of forms)
    assert.deepEqual(rescueToolCalls(hermes("Count", '{"n": "2"}'), [tool]).calls[0].args, { n: 2 });
  assert.deepEqual(rescueToolCalls(hermes("count", '{"n": "2"}'), ["count"]).calls[0].args, { n: "2" });
});

test("offsets index the caller's string", () => {
  const text = `🌿 春 <function=count><parameter=N>2</parameter></function>`;
  const [{ start, end, kind }] = rescueToolCalls(text, [{ name: "count", parameters }]).calls[0].edits;
  assert.deepEqual([kind, text.slice(start, end)], ["rename-key", "N"]);
  const [rejection] = rescueToolCalls(text, ["other"]).rejected;
  assert.equal(text.slice(rejection.start, rejection.end), text.slice(5));
  const [call] = rescueToolCalls(text, ["count"]).calls;
  assert.equal(text.slice(call.start, call.end), text.slice(5));
  const quoted = "🌿 Try `count(n=2)` later.";
  const [mention] = rescueToolCalls(quoted, ["count"]).mentions;
  assert.equal(quoted.slice(mention.start, mention.end), "count(n=2)");
});

test("the result keeps ids, content and reasoning", () => {
  const text = '<think>Count.</think>On it. [TOOL_CALLS]count[CALL_ID]a1b2c3d4e[ARGS]{"n": 2}</s>';
  assert.deepEqual(rescueToolCalls(text, ["count"], { finishReason: null, reasoning: "Hm." }), {
    calls: [{ tool: "count", args: { n: 2 }, id: "a1b2c3d4e", dialect: "mistral-args", edits: [], start: 28, end: 77 }],
    rejected: [],
    mentions: [],
    content: "On it.",
    reasoning: "Hm.\n\nCount.",
  });
});

test("a validator has the last word, runs once, and gives its output", () => {
  let runs = 0;
  const even = z.number().refine((n) => ++runs > 0 && n % 2 === 0, "must be even");
  const tools = [{ name: "book", parameters: z.object({ n: even, on: z.date(), seat: z.string().default("any") }) }];
  const [call] = rescueToolCalls(hermes("book", '{"n": "2", "on": "2026-03-01"}'), tools).calls;
  assert.deepEqual([call.args, runs], [{ n: 2, on: new Date("2026-03-01"), seat: "any" }, 1]);

  const batch = hermes("book", '{"n": 2, "on": "2026-03-01"}') + hermes("book", '{"n": 3, "on": "2026-03-01"}');
  const { calls, rejected } = rescueToolCalls(batch, tools);
  assert.deepEqual(
    [calls, rejected.map(({ reason, fieldErrors }) => [reason, fieldErrors]), runs],
    [[], [["invalid-arguments", [{ path: "n", message: "must be even" }]]], 3],
  );
});

test("a key that a validator would strip is an error", () => {
  const tools = [{ name: "count", parameters: z.object({ n: z.number() }) }];
  const [{ fieldErrors }] = rescueToolCalls(hermes("count", '{"n": 2, "dryRun": true}'), tools).rejected;
  assert.deepEqual(fieldErrors, [{ path: "dryRun", message: "is not an allowed key" }]);
});

test("strings survive whole", () => {
  const text = "<function=note><parameter=__proto__>half \ud83c a pair</parameter></function>";
  assert.deepEqual(Object.entries(rescueToolCalls(text, ["note"]).calls[0].args), [
    ["__proto__", "half \ud83c a pair"],
  ]);
  assert.deepEqual(rescueToolCalls("", ["note"], { reasoning: text }).calls, rescueToolCalls(text, ["note"]).calls);
});

test("10,000 calls are rescued, and of more than that none is", () => {
  const forms = [
    (count) => `[${"note(),".repeat(count - 1)}note()]`,
    (count) => "note()\n".repeat(count),
    (count) => hermes("note", "{}").repeat(count),
    (count) => '{"name": "note", "arguments": {}}\n'.repeat(count),
    (count) => JSON.stringify(Array(count).fill({ name: "note", arguments: {} })),
  ];
  for (const write of forms) {
    assert.equal(rescueToolCalls(write(10_000), ["note"]).calls.length, 10_000, write(2));
    for (const count of [10_001, 10_500]) {
      const { calls, rejected } = rescueToolCalls(write(count), ["note"]);
      assert.deepEqual([calls, rejected.map(({ reason }) => reason)], [[], ["too-large"]], write(2));
      assert.match(rejected[0].message, /limit of 10000 calls/);
    }
  }
});

test("calls in reasoning do not count towards that limit", () => {
  const text = `<think>${hermes("note", "{}").repeat(10_500)}</think>${hermes("note", '{"a": 1}')}`;
  assert.deepEqual(
    rescueToolCalls(text, ["note"]).calls.map(({ args }) => args),
    [{ a: 1 }],
  );
});

test("past a limit, it rejects and does not throw", () => {
  const huge = "a".repeat(16 * 2 ** 20 + 1);
  const { rejected, content } = rescueToolCalls(huge, ["note"]);
  assert.deepEqual([rejected[0].reason, content.length], ["too-large", huge.length]);
  for (const deep of [hermes("note", `{"a": ${"[".repeat(600)}`), `<|tool_call_start|>[note(a=${"[".repeat(600)}`]) {
    assert.match(rescueToolCalls(deep, ["note"]).rejected[0].message, /limit of 512/);
  }
});

test("wrong arguments are named", () => {
  const wrong = [
    [[null, []], /`text` must be a string/],
    [["", "note"], /`tools` must be a list/],
    [["", ["note", "note"]], /`tools\[1\]` repeats/],
    [["", [{ name: "note", parameters: { pattern: "(" } }]], /tool "note" cannot be used.*pattern/],
    [["", [], { finish: "stop" }], /`finish` is not an option/],
  ];
  for (const [args, message] of wrong) assert.throws(() => rescueToolCalls(...args), { name: "TypeError", message });
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { Guardrails } from "llmend";
import { BAD_ARGUMENTS, call, GOOD, guarded, PREMATURE, PROSE, UNKNOWN, UNMET } from "./support.js";

const chain = (more) =>
  new Guardrails({
    toolNames: ["find", "track", "locate", "finish"],
    requiredSteps: ["locate"],
    toolPrerequisites: { locate: ["track"], track: ["find"] },
    terminalTool: "finish",
    ...more,
  });

test("after prose, the nudge names the pending steps, and only they may be forced", () => {
  const guard = guarded({ requiredSteps: ["search", "read"] });
  const { nudge, forcedTools, messages } = guard.check(PROSE);
  assert.match(nudge.content, /Call search or read now/);
  assert.deepEqual([forcedTools, messages.at(-1).content], [["search", "read"], nudge.content]);
  guard.record(["search"]);
  assert.deepEqual(guard.check(PROSE).forcedTools, ["read"]);
});

test("a step that cannot run yet gives way to its prerequisite, and the terminal tool is due last", () => {
  const guard = chain();
  for (const tool of ["find", "track", "locate", "finish"]) {
    const { nudge, forcedTools } = guard.check(PROSE);
    assert.deepEqual(forcedTools, [tool]);
    assert.match(nudge.content, new RegExp(`Call ${tool} now`));
    assert.doesNotMatch(nudge.content, /another tool/);
    guard.record(guard.check([call(tool)]).toolCalls);
  }
});

test("where an optional tool may be needed, the first retry offers it and is free, and the second is forced to finish", () => {
  const guard = guarded();
  guard.record(["search"]);
  const [first, second] = [guard.check(PROSE), guard.check(PROSE)];
  assert.match(first.nudge.content, /Call finish now.*another tool/);
  assert.doesNotMatch(second.nudge.content, /another tool/);
  assert.deepEqual([first.forcedTools, second.forcedTools], [[], ["finish"]]);
});

test("no fault forces a tool that is not due", () => {
  const forced = (done, response) => {
    const guard = guarded();
    guard.record(done);
    return guard.check(response).forcedTools;
  };
  const unreadable = "<tool_call>{";
  for (const response of [UNKNOWN, BAD_ARGUMENTS, PREMATURE, unreadable]) {
    assert.deepEqual(forced([], response), ["search"]);
  }
  for (const response of [UNMET, [call("read", { path: {} })]]) assert.deepEqual(forced([], response), []);
  for (const response of [UNKNOWN, BAD_ARGUMENTS, UNMET, unreadable])
    assert.deepEqual(forced(["search"], response), []);
});

test("a blocked call is steered to the first link of its chain", () => {
  assert.deepEqual(chain().check([call("locate")]).forcedTools, ["find"]);
  const { forcedTools, messages } = chain().check(PREMATURE);
  assert.deepEqual(forcedTools, ["find"]);
  assert.match(messages.at(-1).content, /^\[StepEnforcementError\].*Call find now/);
});

test("the nudge repeats a tool's error, quoted and shortened, until another batch runs", () => {
  const guard = guarded();
  const [failed] = guard.check(GOOD).toolCalls;
  guard.recordFailure({ call: failed, error: new RangeError(`Use "quotes".\n${"x".repeat(5000)}`) });
  const { content } = guard.check(PROSE).nudge;
  assert.ok(content.includes(String.raw`"Use \"quotes\".\nxxx`) && content.length < 800, content);
  assert.match(content, /search.*changed arguments/);
  guard.record(guard.check(GOOD).toolCalls);
  assert.doesNotMatch(guard.check(PROSE).nudge.content, /quotes/);
  assert.throws(() => guard.recordFailure({ error: "Lost" }), { name: "TypeError", message: /`call`/ });
});

test("prerequisites that no order of calls could meet are refused", () => {
  const circles = [
    [{ find: ["find"] }, '"find" needs "find"'],
    [{ find: ["locate"], locate: ["track"], track: ["find"] }, '"find" needs "locate" needs "track" needs "find"'],
    [
      { find: ["track"], track: [{ tool: "locate", matchArg: "id" }], locate: ["track"] },
      ': "track" needs "locate" needs',
    ],
    [{ locate: ["finish"] }, '"locate" needs "finish" needs "locate"'],
  ];
  for (const [toolPrerequisites, circle] of circles) {
    assert.throws(() => chain({ toolPrerequisites }), {
      name: "TypeError",
      message: new RegExp(`circular.*${circle}`),
    });
  }
  const diamond = { finish: ["locate", "track"], locate: ["find"], track: ["find"] };
  assert.deepEqual(chain({ toolPrerequisites: diamond }).check(PROSE).forcedTools, ["find"]);
});

test("the first prose is free after another fault too, and where a prerequisite may be needed again", () => {
  const guard = guarded();
  guard.record(["search"]);
  assert.deepEqual(
    [UNKNOWN, PROSE, PROSE].map((it) => guard.check(it).forcedTools),
    [[], [], ["finish"]],
  );

  const toolPrerequisites = { finish: [{ tool: "read", matchArg: "path" }] };
  const matching = new Guardrails({ toolNames: ["read", "finish"], terminalTool: "finish", toolPrerequisites });
  matching.record([["read", { path: "a" }]]);
  assert.deepEqual(matching.check(PROSE).forcedTools, []);
});

test("a nudge does not ask for a failed tool that the retry cannot call", () => {
  const guard = guarded();
  guard.recordFailure({ call: call("read", { path: "a" }), error: "Locked" });
  const { nudge, forcedTools } = guard.check(PROSE);
  assert.deepEqual([/Locked/.test(nudge.content), /again/.test(nudge.content), forcedTools], [true, false, ["search"]]);
});

// The component from the packed tarball, through jco.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Guardrails } from "llmend";
import { programs, run, runtime } from "../package/support.js";
import { assertSameAsJavaScript, COMPONENT_CASES } from "./component-results.js";
import { stagedProject } from "./support.js";

const project = stagedProject();
symlinkSync(join(programs, "@bytecodealliance"), join(project, "node_modules/@bytecodealliance"), "junction");
const binary = createRequire(join(project, "any.js")).resolve("llmend/component.wasm");
run(project, runtime("jco"), ["transpile", binary, "--out-dir", "transpiled", "--no-typescript", "--quiet"]);
const { repair, analyze, rescue, guard } = await import(pathToFileURL(join(project, "transpiled/component.js")));

test("the cases give JavaScript's results", () => {
  const resultOf = ({ input, schema, text, tools, finishReason }) =>
    tools ? rescue(text, tools, { finishReason }) : repair(input, schema);
  assertSameAsJavaScript(COMPONENT_CASES.map(resultOf));
});

test("digits are kept, and offsets count bytes", () => {
  const { data, edits } = repair('{"é": 12345678901234567890,}');
  assert.equal(data, '{"é": 12345678901234567890}');
  assert.deepEqual([edits[0].start, edits[0].end], [27, 28]);
  assert.deepEqual([analyze("```json\n[1,]\n```").hasFences, analyze("[1]").isValidJson], [true, true]);
});

test("options restrict a repair", () => {
  assert.equal(repair("[1, 2, ").truncated, true);
  assert.equal(repair("[1, 2", undefined, { finishReason: "stop" }).truncated, false);
  for (const options of [{ truncation: "refuse" }, { maxRisk: "safe" }, { strategies: [] }, { maxInputBytes: 3 }]) {
    assert.equal(repair("[1, 2, ", undefined, options).success, false, JSON.stringify(options));
  }
});

test("lenient allows the kinds that it lists", () => {
  const schema = JSON.stringify({ prefixItems: [{ type: "boolean" }, { type: "number" }] });
  const dataWith = (lenient) => repair('["yes", "$1,200.50"]', schema, { lenient }).data;
  assert.deepEqual([undefined, ["booleans"], ["booleans", "numbers"]].map(dataWith), [
    undefined,
    undefined,
    "[true, 1200.50]",
  ]);
});

test("an unusable argument is an error, and the instance goes on", () => {
  assert.throws(() => repair("1", "{"), /schema/i);
  assert.throws(() => rescue("", [{ name: "a" }, { name: "a" }]), /"a"/);
  assert.equal(repair("[1,]").data, "[1]");
});

test("a task moves between the component and JavaScript", () => {
  const tools = [{ name: "search" }, { name: "answer" }];
  const options = { tools, terminalTools: ["answer"], requiredSteps: ["search"], prerequisites: [] };
  const says = (text) => ({ text, calls: [] });
  const task = guard.Guardrails.create(options);
  assert.equal(task.check(says("[answer(text='Now.')]")).action, "step-blocked");
  assert.equal(task.record(task.check(says("[search(query='tides')]")).toolCalls), false);

  const named = { toolNames: ["search", "answer"], requiredSteps: ["search"], terminalTool: "answer" };
  const saved = JSON.stringify(Guardrails.restore(named, JSON.parse(task.save())));
  const restored = guard.Guardrails.restore(options, saved);
  assert.equal(restored.record(restored.check(says("[answer(text='At noon.')]")).toolCalls), true);
  assert.throws(() => guard.Guardrails.restore(options, '{"version": 99}'), /version/);
});

test("a chat answers, and its loops are broken", () => {
  const options = { tools: [{ name: "search" }], terminalTools: [], requiredSteps: ["search"], prerequisites: [] };
  const chat = guard.Guardrails.create({ ...options, limits: { maxRepeats: 0 } });
  const check = (text) => chat.check({ text, calls: [] });
  chat.recordError(check("[search()]").toolCalls[0], "No query", true);
  const { nudge, forcedTools } = check("Hello.");
  assert.deepEqual([/No query/.test(nudge.content), forcedTools], [true, ["search"]]);
  for (const result of ["same", "same"]) chat.recordResult(check("[search(query='tides')]").toolCalls[0], result);
  assert.equal(check("[search(query='tides')]").exhausted.budget, "repeats");
  const { action, content } = check("At noon.");
  assert.deepEqual([action, content], ["answer", "At noon."]);
});

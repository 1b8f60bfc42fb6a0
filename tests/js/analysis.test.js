import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { analyzeInput, retryPrompt } from "llmend";
import { each, fenced, number, object, refused, string } from "./support.js";

describe("analyzeInput", () => {
  const all = [
    "fence-wrapper",
    "trailing-comma",
    "single-quote",
    "unquoted-key",
    "missing-comma",
    "missing-brace",
    "missing-bracket",
    "invalid-value",
  ];
  each(
    [
      // input, isValidJson, hasFences, issue types
      ['{"a": 1}', true, false, []],
      ["42", true, false, []],
      ['{"a": "``` {b: NaN,} \'c\' ["}', true, false, []],
      [` \n${fenced("[1]")}`, true, true, ["fence-wrapper"]],
      [fenced('{ "a": 1, }'), false, true, ["fence-wrapper", "trailing-comma"]],
      [`Here:\n${fenced("[1]")}\nBye.`, false, true, ["fence-wrapper", "surrounding-text"]],
      [`Here:\n${fenced('{"a": 1 + @}')}`, false, true, ["fence-wrapper", "syntax-error"]],
      [`Here:\n[1]\n${fenced("run(it)")}`, false, false, ["surrounding-text"]],
      ["[[1,], [2,],]", false, false, ["trailing-comma"]],
      ["['a']", false, false, ["single-quote"]],
      ["{a: 1}", false, false, ["unquoted-key"]],
      ['{"a":1"b":2}', false, false, ["missing-comma"]],
      ['{"a": 1', false, false, ["missing-brace"]],
      ["[1", false, false, ["missing-bracket"]],
      ["[NaN, Infinity, undefined]", false, false, ["invalid-value"]],
      ["```json\n{a: 'x' b: [NaN,], c: [true", false, true, all],
    ],
    (input, isValidJson, hasFences, issues) => {
      const analysis = analyzeInput(input);
      assert.deepEqual(
        { ...analysis, issues: analysis.issues.map(({ type }) => type) },
        { isValidJson, hasFences, issues },
      );
      for (const { description } of analysis.issues) assert.match(description, /^[A-Z].+\.$/);
    },
  );
  test("an issue spans its first occurrence", () => {
    const input = `["😀", 'a', 'b', NaN]`;
    assert.deepEqual(
      analyzeInput(input).issues.map(({ start, end }) => input.slice(start, end)),
      ["'a'", "NaN"],
    );
  });
  test("invalid text always has an issue", () => {
    for (const input of ["", "hello", "[True]", "Here: [1]", '{"a": @}']) {
      const { isValidJson, hasFences, issues } = analyzeInput(input);
      assert.deepEqual([isValidJson, hasFences, issues.length > 0], [false, false, true], input);
    }
  });
});

describe("retryPrompt tells the model what to correct", () => {
  each(
    [
      ["", [/empty/]],
      ["hello", [/no JSON/]],
      ["<think>hm", [/reasoning/]],
      ['{"a": @}', [/line 1, column 7/]],
      ['{"a": "few"}', [/a: expected a number, got "few"/, /b: is required/]],
      ['{"a": 1,', [/cut off/, /b: is required/]],
      ['{"a": 1, "b": "x', [/cut off/], { truncation: "refuse" }],
      ['{"a": 1, "a": 2, "b": ""}', [/"a"/], { maxRisk: "safe" }],
    ],
    (input, patterns, options) => {
      const result = refused(input, object({ a: number, b: string }), options);
      const prompt = retryPrompt(result);
      for (const pattern of patterns) assert.match(prompt, pattern);
      assert.equal(retryPrompt(JSON.parse(JSON.stringify(result))), prompt);
    },
  );
  test("it names no option, which a model cannot set", () => {
    for (const options of [{ maxRisk: "safe" }, { strategies: [] }, { maxInputBytes: 5 }]) {
      assert.doesNotMatch(retryPrompt(refused("[1, ...]", undefined, options)), /maxRisk|strategy|maxInputBytes/);
    }
  });
});

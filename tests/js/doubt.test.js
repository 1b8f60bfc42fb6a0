// Text with more than one reading: the right value or a refusal, and never the other one.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createRepairStream, isValid, repairJson, repairSync, rescueToolCalls, retryPrompt } from "llmend";
import { z } from "zod";
import { array, boolean, each, fenced, number, object, refused, repaired, string } from "./support.js";

const withBareQuotes = (text) => JSON.stringify(text).replace(/\\(.)/g, (all, mark) => (mark === '"' ? mark : all));
const tools = [{ name: "write", parameters: object({ path: string, content: string }) }];
const opening = '<tool_call>{"name": "write", "arguments": {"path": "a", "content": ';
const argsOf = (text, finishReason) => rescueToolCalls(text, tools, { finishReason }).calls.map(({ args }) => args);

describe("inner quotes", () => {
  each(
    [
      ['["if (a == "x") {", "  go();", "}"]', ['if (a == "x") {', "  go();", "}"]],
      [`['it's }; a = ["x", "y"]', 'b']`, [`it's }; a = ["x", "y"]`, "b"]],
      [`[${withBareQuotes('doc ends."""\n\n# comment\nimport os')}]`, ['doc ends."""\n\n# comment\nimport os']],
    ],
    (input, items) => assert.deepEqual(repairSync(array(string), input), items),
  );

  test("a tool gets the whole of a file, or does not run", () => {
    const content = JSON.stringify({ scripts: { lint: 'eslint "src/*.ts" --fix', build: "tsc" }, x: 1 }, null, 1);
    const call = `${opening}${withBareQuotes(content)}}}</tool_call>`;
    assert.deepEqual(argsOf(call, "stop"), [{ path: "a", content }]);
    for (let end = opening.length; end < call.indexOf('"}}</'); end += 1) {
      assert.deepEqual(argsOf(call.slice(0, end), "length"), [], call.slice(0, end));
    }
  });

  test("a refusal gives the place, and tells the model what to escape", () => {
    const result = refused('{\n  "command": "git commit -m "fix"\n}');
    const [{ reason, line, column }] = result.errors;
    assert.deepEqual({ reason, line, column }, { reason: "syntax", line: 2, column: 14 });
    assert.match(retryPrompt(result), /line 2, column 14.*\n.*write each " as \\"/);
  });
});

describe("backslashes", () => {
  each(
    [[String.raw`C:\temp\new\report.txt`], [String.raw`\frac{1}{2} \times \beta`], [String.raw`\bfoo\b`]],
    (text) => {
      const input = `{"s": "${text}"}`;
      for (const schema of [undefined, object({ s: string }), z.object({ s: z.string() })]) {
        const { data, risk } = repaired(input, schema);
        assert.deepEqual({ data, risk }, { data: { s: text }, risk: "guess" });
      }
      assert.deepEqual(argsOf(`${opening}"${text}"}}</tool_call>`), [{ path: "a", content: text }]);
    },
  );

  test("with no leave to fix syntax, valid JSON is read as JSON reads it", () => {
    const input = String.raw`{"s": "\frac "}`;
    assert.deepEqual(repaired(input, undefined, { strategies: [] }).data, JSON.parse(input));
    assert.ok(isValid(object({ s: string }), input));
  });

  test("tabs and line breaks in code and tables stay", () => {
    const data = [
      "if (x) {\n\ttop();\n\text = 1;\n}",
      "name\text\tto\nnu\t1\t2",
      "$ls\nexists\n$HOME",
      "A:\tyes\nB:\tno",
    ];
    assert.deepEqual(repaired(JSON.stringify(data)).edits, []);
  });
});

describe("a lost closer", () => {
  const data = { user: { name: "A" }, role: "admin" };
  const indented = fenced('{\n  "user": {\n    "name": "A",\n  "role": "admin"\n}');

  test("is placed by the indentation", () => assert.deepEqual(JSON.parse(repairJson(indented)), data));

  test("is placed by the schema", () => {
    const User = z.object({ user: z.object({ name: z.string() }), role: z.string().optional() });
    assert.deepEqual(repairSync(User, '{"user": {"name": "A", "role": "admin"}'), data);
  });

  test("is placed in a stream too", () => {
    const stream = createRepairStream();
    for (const character of indented) stream.push(character);
    assert.deepEqual(stream.end().data, data);
  });
});

describe("candidates", () => {
  const Total = object({ total: number });
  each(
    [
      ['{"total": 40}\nWait, that is wrong. Corrected:\n{"total": 44,}'],
      [`You gave me {"total": 40}. Updated:\n${fenced('{"total": 44,}')}`],
    ],
    (input) => assert.deepEqual(repairSync(Total, input), { total: 44 }),
  );

  const Verdict = object({ approved: boolean });
  each(
    [
      ['{"total": 40}\nSorry, that is wrong. Corrected:\n{"total": 40 + 4}', Total, "syntax"],
      ['I can\'t approve this, so I will not return {"approved": true}.', Verdict, "no-answer"],
      ['I cannot decide. For example, a reply might be {"approved": true}, but I need more.', Verdict, "no-answer"],
      ['I could not find a name. Expected format:\n{"name": "<name>"}', object({ name: string }), "no-answer"],
    ],
    (input, schema, reason) => assert.equal(refused(input, schema).errors[0].reason, reason),
  );

  test("JSON Lines keep every line", () => {
    assert.equal(repairJson('{"id":1}\n{"id":2}\n{"id":3}'), '[{"id":1},{"id":2},{"id":3}]');
  });
});

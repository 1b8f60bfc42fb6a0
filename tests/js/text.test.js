// Repair, streams and rescue read the text round a value in the same way.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createRepairStream, repairOutput, rescueToolCalls } from "llmend";

const tools = [{ name: "note", parameters: { type: "object", properties: { text: { type: "string" } } } }];
const call = (text) => ({ name: "note", arguments: { text } });

/** The text of the value or the last call that each of them finds, in a reply where `@1` and `@2` stand for calls. */
function findings(template) {
  const reply = template.replace(/@(\d)/g, (_, text) => JSON.stringify(call(text)));
  const streamed = (size) => {
    const stream = createRepairStream();
    let shown;
    for (let at = 0; at < reply.length; at += size) shown = stream.push(reply.slice(at, at + size));
    return shown?.arguments?.text;
  };
  return {
    repair: repairOutput({ input: reply, schema: {} }).data?.arguments.text,
    rescue: rescueToolCalls(reply, tools).calls.at(-1)?.args.text,
    streams: [1, 3, reply.length].map(streamed),
  };
}

function agreeOn(title, expected, templates) {
  test(title, () => {
    for (const template of templates) {
      const all = { repair: expected, rescue: expected, streams: [expected, expected, expected] };
      assert.deepEqual(findings(template), all, template);
    }
  });
}

const BLOCKS = [
  ["<think>", "</think>"],
  ["<THINKING>", "</THINKING>"],
  ["[THINK]", "[/THINK]"],
  ["<seed:think>", "</seed:think>"],
  ["<|START_THINKING|>", "<|END_THINKING|>"],
  ["<|channel>thought", "<channel|>"],
  ["◁think▷", "◁/think▷"],
  ["<mm:think>", "</mm:think>"],
];

agreeOn("nothing in reasoning is the answer", undefined, [
  ...BLOCKS.flatMap(([opener, closer]) => [
    `${opener}\n@1\n${closer}\nI cannot tell.`,
    `${opener}\n@1\nor rather`,
    `Perhaps\n@1\n${closer}\nI cannot tell.`,
  ]),
  "<|channel|>analysis<|message|>\n@1\n<|end|>I cannot tell.",
  "```json\n<think>\n@1\n</think>\n```",
  "<think>It ends at `</think>`, so\n@1\nor rather",
  "@1\nuses `x`</think>I cannot tell `x`.",
  "@1\n```python\nx = 1\n</think>\nI cannot tell.",
  "@1\n```text\nunsure</think>\nI cannot tell.",
]);

agreeOn("the answer follows the end of the reasoning", "2", [
  ...BLOCKS.map(([opener, closer]) => `${opener}\n@1\n${closer}\n@2`),
  "<think>\n@1\n</thinking>\n@2",
  "<think>\n@1\nand so </think> here it is:\n@2",
  "<think>\n```python\nx = 1</think>\n@2",
]);

agreeOn("a marker that is mentioned or quoted is only text", "1", [
  ...BLOCKS.flatMap(([opener, closer]) => [
    `I use ${opener} tags.\n@1`,
    `@1\nNo ${closer} was needed.`,
    `I use \`${opener}\`.\n@1`,
    `@1\nIt looks like \`${opener}this${closer}\`.`,
  ]),
  '@1\n```python\nreply.split("</think>")\n```',
  "@1\n```html\n<think>\nthis\n</think>\n```",
  "```html\n<think>\n```\n@1",
  'Every "{" needs a partner.\n@1',
]);

const fenced = (tags) => tags.flatMap((tag) => ["```", "~~~"].map((it) => `@1\n\n${it}${tag}\nSo:\n@2\n${it}\n`));
agreeOn("a fence for data may hold the answer", "2", [
  ...fenced(["", "json", "JSONC", "text", "plaintext", "xml", "tool_call", "function"]),
  "```python\nx = 1\n```Now this:\n@2",
  "@1\nRun ```sh ls``` and then\n@2",
]);
agreeOn("a program or a document holds none", "1", [
  ...fenced(["python", "js", "markdown", "output"]),
  "@1\n```python\n~~~~~~\n@2\n```",
  "@1\n~~~~~~\n```python\nx = 1\n@2\n```",
  "@1\n```text\nIt wrote: <think>\n@2\n</think>\n```",
]);

test("a stream shows an unfinished value after a mentioned marker", () => {
  const stream = createRepairStream();
  stream.push("I use <think> tags. ");
  assert.deepEqual(stream.push('{"a": 1, '), { a: 1 });
});

test("a call's fence of tildes is no part of the content", () => {
  const { calls, content } = rescueToolCalls(`Noting it.\n~~~json\n${JSON.stringify(call("hi"))}\n~~~`, tools);
  assert.deepEqual([calls.length, content], [1, "Noting it."]);
});

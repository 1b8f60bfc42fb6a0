import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { rescueToolCalls } from "llmend";
import { each } from "./support.js";

const json = '{"name": "Note", "arguments": {"text": "hi"}}';
const markup = `<tool_call>${json}</tool_call>`;
const mentionsIn = (text) => rescueToolCalls(text, ["note"]).mentions;

describe("a mention says why it is no call", () => {
  each(
    [
      ['You could run `note(text="hi")` later.', "quoted"],
      [`> ${markup}`, "quoted"],
      ['```python\nimport notes\nx = 1\nnote(text="hi")\n```', "quoted"],
      [`<tool_response>${json}</tool_response>`, "quoted"],
      ['Ich werde [note(text="hi")] nicht ausführen.', "in-sentence"],
      [`I will not run this:\n${markup}`, "disowned"],
      [`The syntax is:\n\`\`\`xml\n${markup}\n\`\`\`\nThat is how it goes.`, "shown"],
      [`${markup}\nI will wait for your confirmation before running it.`, "withheld"],
      [`${json}\n\nShall I go on?`, "question"],
      [`<think>${markup} Or not.</think>Hello.`, "in-reasoning"],
    ],
    (text, reason) => {
      const { calls, rejected, mentions } = rescueToolCalls(text, ["note"]);
      assert.deepEqual([calls, rejected, mentions.map((it) => [it.tool, it.reason])], [[], [], [["note", reason]]]);
      assert.match(mentions[0].message, /^The .+\.$/);
    },
  );
});

test("a retracted call is a mention, beside the call that takes its place", () => {
  const { calls, mentions } = rescueToolCalls(`${markup}\nWait, wrong text. I meant:\n${markup.replace("hi", "ho")}`, [
    "note",
  ]);
  assert.deepEqual(
    [calls[0].args, mentions.map(({ reason, start }) => [reason, start])],
    [{ text: "ho" }, [["retracted", 0]]],
  );
});

test("a call that runs, a tool's bare name and a call to another tool are no mentions", () => {
  for (const text of [`On it.\n${markup}`, `<think>${markup}</think>`, "A note (of a kind).", "Try `print(a=1)`."]) {
    assert.deepEqual(mentionsIn(text), [], text);
  }
});

test("the first hundred are listed", () => {
  assert.equal(mentionsIn('Try `note(text="hi")` later.\n'.repeat(150)).length, 100);
});

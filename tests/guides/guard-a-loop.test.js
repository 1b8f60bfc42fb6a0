import assert from "node:assert/strict";
import { test } from "node:test";
import { assertValidTranscript } from "../js/runner/support.js";
import { followWithModel } from "./support.js";

test("the guide to guarding a loop works as written", async (t) => {
  const { requests } = await followWithModel(t, "guard-a-loop.md", [
    "<tool_call>{'name': 'get_weather', 'arguments': {'City': 'Oslo'}}</tool_call>",
    "It is 4 °C and raining.",
    { calls: [["answer", { text: "4 °C and rain" }]] },
  ]);
  const { messages } = requests.at(-1);
  assertValidTranscript(messages);
  assert.equal(messages.map(({ role }) => role).join(" "), "user assistant tool assistant user");
  assert.deepEqual(JSON.parse(messages[1].tool_calls[0].function.arguments), { city: "Oslo" });
});

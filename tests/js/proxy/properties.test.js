// A streamed reply, wherever it is cut, adds up to the whole one. Seeded, and LLMEND_SEEDS takes it further.
import assert from "node:assert/strict";
import { test } from "node:test";
import { rescueCases } from "../cases.js";
import { cutter, random } from "../support.js";
import { CLOCK, OSLO, pairs, scripted, tagged, WAYS, WEATHER } from "./support.js";

const SEEDS = Number(process.env.LLMEND_SEEDS ?? 400);
const PROTOCOLS = [WAYS.slice(0, 2), WAYS.slice(2, 4), WAYS.slice(4)];

async function compare(rng, replies, options, request, label) {
  const outcomes = [];
  for (const { ask } of rng.pick(PROTOCOLS)) {
    const proxy = scripted(
      replies.map((reply) => ({ ...reply, cut: cutter(rng) })),
      options,
    );
    const outcome = await ask(proxy, request).then(
      (reply) => ({ text: reply.text, calls: pairs(reply), finish: reply.finish }),
      (error) => ({ error: error.message.match(/no usable reply/)?.[0] ?? assert.fail(error) }),
    );
    outcomes.push({ ...outcome, asked: proxy.requests.length });
  }
  assert.deepEqual(outcomes[1], outcomes[0], label);
  return outcomes[0];
}

test("every labelled reply gives the same calls and text, whole or streamed", async () => {
  let delivered = 0;
  for (const [seed, { id, text, tools, finishReason = "stop" }] of rescueCases.entries()) {
    const reply = { text, reasoning: "", finish: finishReason };
    const { calls } = await compare(random(seed), [reply], { maxRetries: 0, maxToolErrors: 0 }, { tools }, id);
    delivered += calls?.length ? 1 : 0;
  }
  assert.ok(delivered > rescueCases.length / 2, `${delivered} of ${rescueCases.length}`);
});

const PROSE = [
  "Let me look.",
  "get",
  "a < b",
  "雪です",
  "😀",
  "{x}",
  '{"name": "Ada"}',
  "`code`",
  "[1]",
  "```py\nf(1)\n```",
  "call: no",
];
const MARKUP = ["<think>Hm.</think>", "</think>", "<|im_end|>", "```", "<tool_call>"];
const CALLS = [
  tagged(...OSLO),
  '```json\n{"name": "get_weather", "arguments": {"city": "Zürich 😀"}}\n```',
  "<function=get_weather>\n<parameter=city>\nBern\n</parameter>\n</function>",
  '[TOOL_CALLS]get_weather[ARGS]{"city": "Rome"}',
  'get_weather[ARGS]{"city": "Riga"}',
  "[get_time()]",
];
const FAULTS = [tagged("nope", {}), tagged("get_weather", {}), 'nope[ARGS]{"a": 1}', tagged(...OSLO).slice(0, 50)];

function jumble(rng, kinds) {
  const parts = Array.from(
    { length: rng.below(5) },
    () => rng.pick(rng.pick(kinds)) + rng.pick(["", " ", "\n", "\n", "\n\n"]),
  );
  return {
    text: parts.join(""),
    reasoning: rng.pick(["", "", "Thinking."]),
    finish: rng.pick(["stop", "stop", "stop", "length"]),
  };
}

test("so do jumbles of prose, markup and calls, through their retries", async () => {
  const seen = new Set();
  for (let seed = 0; seed < SEEDS; seed += 1) {
    const rng = random(seed);
    const first = {
      ...jumble(rng, [PROSE, PROSE, CALLS, CALLS, FAULTS, MARKUP]),
      calls: rng.pick([[], [], [], [OSLO]]),
    };
    // Prose alone can answer a retry only while no text has gone out, so the last reply has a call.
    const replies = [first, { ...jumble(rng, [PROSE]), finish: "tool_calls", calls: [rng.pick([OSLO, ["nope", {}]])] }];
    const options = {
      backend: rng.pick(["openai", "llamaserver", "anthropic"]),
      reasoningReplay: rng.pick(["none", "keep-last", "full"]),
      bareText: rng.pick(["accept", "accept", "retry"]),
    };
    const label = `seed ${seed}: ${JSON.stringify({ replies, options })}`;
    const { text, calls, asked } = await compare(rng, replies, options, { tools: [WEATHER, CLOCK] }, label);
    seen.add(`${Boolean(text)} ${Boolean(calls?.length)} ${asked > 1}`);
  }
  assert.equal(seen.size, 8, "text, calls and retries each occur with and without the others");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { generateObject } from "llmend/runner";
import { z } from "zod";
import { completion, scripted } from "../client/support.js";
import { scriptedClient } from "./support.js";

const schema = z.object({ age: z.number() });
const saying = (...texts) =>
  scriptedClient(texts.map((content) => (typeof content === "string" ? { content } : content)));

test("a reply that can be repaired costs one call, in which the model is shown the schema", async () => {
  const client = saying("Sure! {age: '31',}");
  const { data, attempts, edits } = await generateObject({ client, schema, prompt: "Age?" });
  assert.deepEqual([data, attempts, edits.length > 0], [{ age: 31 }, 1, true]);
  assert.match(client.requests[0].messages[0].content, /"age":{"type":"number"}/);
});

test("the model is told what was wrong, and a cut reply is asked for again", async () => {
  const client = saying('{"age": "old"}', '{"age": 3', "", '{"age": 31}');
  const messages = Object.freeze([
    { role: "system", content: "Be exact." },
    { role: "user", content: "Age?" },
  ]);
  const { data, attempts } = await generateObject({ client, schema, messages });
  assert.deepEqual([data, attempts], [{ age: 31 }, 4]);
  assert.match(client.requests[1].messages.at(-1).content, /age.*number/);
});

test("past its budget it gives the last failure, and a number that met the token limit is one", async () => {
  const client = saying("No.", { content: "12", finishReason: "length" });
  const { success, attempts, errors } = await generateObject({
    client,
    schema: z.number(),
    prompt: "Age?",
    maxRetries: 1,
  });
  assert.deepEqual([success, attempts, errors[0].reason], [false, 2, "truncated"]);
});

test("wrong options cost no call", async () => {
  const client = saying();
  for (const wrong of [
    { prompt: undefined },
    { schema: undefined },
    { schema: { type: "obj" } },
    { maxRetry: 1 },
    { client: undefined },
  ]) {
    await assert.rejects(generateObject({ client, schema, prompt: "Age?", ...wrong }), TypeError);
  }
  assert.equal(client.requests.length, 0);
});

test("of an interrupted reply, only a whole value with blanks after it is taken", async () => {
  const texts = ['{"age": 1}\nWait, it is {"', '{"age": 1}\nFixed:\n```', '{"age": 2}\n\n\n'];
  const client = saying(...texts.map((content) => ({ content, finishReason: "length" })));
  const { data, attempts } = await generateObject({ client, schema, prompt: "Age?", onRepair: assert.fail });
  assert.deepEqual([data, attempts], [{ age: 2 }, 3]);
});

test("a cut that the text does not show is a lossy edit, and only the last failure is told", async () => {
  const cut = { content: "12", finishReason: "length" };
  const told = [];
  const ask = (options) =>
    generateObject({ client: saying(cut, cut), schema: z.number(), prompt: "Age?", maxRetries: 1, ...options });
  const { data, truncated, risk, edits } = await ask({ truncation: "recover", onRepair: () => told.push("repair") });
  assert.deepEqual([data, truncated, risk, edits[0].kind], [12, true, "lossy", "truncated"]);
  const { errors } = await ask({ truncation: "recover", maxRisk: "safe", onFailure: () => told.push("failure") });
  assert.deepEqual([errors[0].reason, told], ["too-risky", ["repair", "failure"]]);
});

test("a value that a refusal quotes is not the answer", async () => {
  const client = saying({ content: "", refusal: 'I will not say {"age": 1}' });
  assert.equal((await generateObject({ client, schema, prompt: "Age?", maxRetries: 0 })).success, false);
});

test("a loss is asked for again, unless the caller accepts it, and a closer missing after a stop is none", async () => {
  const ask = async (reply, options) => {
    const client = saying({ content: reply, finishReason: "stop" }, "[1, 2, 3]");
    return (await generateObject({ client, schema: z.array(z.number()), prompt: "Rows?", ...options })).data;
  };
  assert.deepEqual(await ask("[1, 2, ...]"), [1, 2, 3]);
  assert.deepEqual(await ask("[1, 2, ...]", { maxRisk: "lossy" }), [1, 2]);
  assert.deepEqual(await ask("[1, 2"), [1, 2]);
});

test("an unknown option's error lists these options and repair's", async () => {
  await assert.rejects(generateObject({ client: saying(), schema, prompt: "Age?", maxRetry: 1 }), ({ message }) => {
    assert.match(message, /client, schema, prompt, .*maxRetries, constrain, .*maxRisk/);
    return !message.includes("finishReason");
  });
});

test("constrain is for the first request and constrainRetries for the rest, and either alone is for both", async () => {
  for (const [options, expected] of [
    [{}, [true, true]],
    [{ constrain: false }, [false, false]],
    [{ constrainRetries: false }, [false, false]],
    [{ constrain: false, constrainRetries: true }, [false, true]],
    [{ constrain: true, constrainRetries: false }, [true, false]],
  ]) {
    const client = saying("No.", '{"age": 31}');
    await generateObject({ client, schema, prompt: "Age?", ...options });
    assert.deepEqual(
      client.requests.map(({ options }) => "constraint" in options),
      expected,
    );
  }
});

test("system, the messages' own system message and the schema make one message", async () => {
  const client = saying('{"age": 31}');
  const messages = [
    { role: "system", content: "Be exact." },
    { role: "user", content: "Age?" },
  ];
  await generateObject({ client, schema, system: "You read forms.", messages });
  const [first, ...rest] = client.requests[0].messages;
  assert.match(first.content, /^You read forms\.\n\nBe exact\.\n\nReply with one JSON value/);
  assert.deepEqual(rest, messages.slice(1));
});

test("a client that gives null is asked again, and one that gives nothing is told so", async () => {
  const ask = (...replies) => generateObject({ client: { send: async () => replies.shift() }, schema, prompt: "Age?" });
  assert.deepEqual((await ask(null, '{"age": 31}')).data, { age: 31 });
  await assert.rejects(ask(), /`response` must be/);
});

test("usage is the sum of what the attempts reported", async () => {
  const client = saying({ content: "No.", usage: { promptTokens: 5 } }, "No.", {
    content: '{"age": 31}',
    usage: { promptTokens: 9, completionTokens: 2 },
  });
  const { usage, constrained } = await generateObject({ client, schema, prompt: "Age?" });
  assert.deepEqual([usage, constrained], [{ promptTokens: 14, completionTokens: 2 }, false]);
  assert.equal((await generateObject({ client: saying('{"age": 31}'), schema, prompt: "Age?" })).usage, undefined);
});

test("a reply that the grammar may have spoilt is asked for again without one, and uses up no retry", async () => {
  for (const spoilt of [
    completion({ content: '{"age": 123456789012345}' }),
    completion({ content: `{"age":${"\n ".repeat(40)}` }, "length"),
    completion({ content: "", reasoning_content: '{"age": 1}' }),
  ]) {
    const { client, requests } = scripted({ backend: "vllm" }, [spoilt, completion({ content: '{"age": 31}' })]);
    const { data, attempts, constrained } = await generateObject({ client, schema, prompt: "Age?", maxRetries: 0 });
    assert.deepEqual([data, attempts, constrained], [{ age: 31 }, 2, false]);
    const [{ response_format, ...first }, second] = requests.map(({ body }) => body);
    assert.deepEqual([response_format.type, first], ["json_schema", second]);
  }
});

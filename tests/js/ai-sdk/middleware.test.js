// The middleware inside the real AI SDK, on a scripted model.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { llmendMiddleware } from "llmend/ai-sdk";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { rescueCases } from "../cases.js";
import { cutter, random } from "../support.js";
import { SDKS, scripted } from "./support.js";

const hermes = (args) => `<tool_call>{"name": "forecast", "arguments": ${args}}</tool_call>`;
const Trip = z.object({ city: z.string(), days: z.int(), withWind: z.boolean().optional() });

for (const [name, ai, version] of SDKS) {
  for (const way of ["generateText", "streamText"]) {
    async function ask(replies, options = {}, middlewareOptions = {}) {
      const [ran, notes, model] = [[], [], scripted(version, replies, cutter(random(3)))];
      const middleware = llmendMiddleware({ onNote: (note) => notes.push(note), ...middlewareOptions });
      const result = await ai[way]({
        model: ai.wrapLanguageModel({ model, middleware }),
        prompt: "Rain?",
        onError() {},
        tools: { forecast: ai.tool({ inputSchema: Trip, execute: (args) => `Call ${ran.push(args)}` }) },
        stopWhen: ai.stepCountIs(replies.length),
        ...options,
      });
      return { result, steps: await result.steps, ran, notes, prompts: model.prompts };
    }

    describe(`${way} of ${name}`, () => {
      test("runs a call written as text, and keeps the prose round it", async () => {
        const { steps, ran } = await ask([`Let me look.\n${hermes("{city: 'Oslo', days: '3'}")}`, "Rain."]);
        assert.deepEqual(ran, [{ city: "Oslo", days: 3 }]);
        assert.deepEqual(
          steps.map(({ text, finishReason }) => `${finishReason} ${text.trim()}`),
          ["tool-calls Let me look.", "stop Rain."],
        );
        const { notes } = steps[0].providerMetadata.llmend;
        assert.deepEqual([notes[0].reason, notes[1].kind], ["hermes", "repaired"]);
      });

      test("fits a native call, even one whose misnamed key the schema would drop", async () => {
        const { ran } = await ask([{ input: '{"city": "Oslo", "days": 3, "with_wind": true}' }]);
        assert.deepEqual(ran, [{ city: "Oslo", days: 3, withWind: true }]);
      });

      test("runs a call in the text with a native one, once if it repeats it, and neither if it is faulty", async () => {
        const [oslo, bern] = ["Oslo", "Bern"].map((city) => ({ city, days: 1 }));
        const beside = async (args) => {
          const { steps, ran } = await ask([
            { text: `So.\n${hermes(JSON.stringify(args))}`, input: JSON.stringify(oslo) },
          ]);
          return [steps[0].text, ran];
        };
        assert.deepEqual(await beside(bern), ["So.", [oslo, bern]]);
        assert.deepEqual(await beside(oslo), ["So.", [oslo]]);
        assert.deepEqual(await beside({ city: "Bern" }), ["So.", []]);
      });

      const runsOn = async (inputSchema, input, text) => {
        const ran = [];
        await ask([{ input, text }], {
          tools: { forecast: ai.tool({ inputSchema, execute: (args) => ran.push(args) }) },
        });
        return ran;
      };
      const split = (separator, { preprocess, array, string } = z) =>
        preprocess((it) => (typeof it === "string" ? it.split(separator) : it), array(string()));

      const outputOf = async (schema, reply) =>
        (await ask([reply], { tools: undefined, output: ai.Output.object({ schema }) })).result.output;
      const isTrue = z.preprocess((it) => it === "true", z.boolean());

      test("leaves native arguments alone that only the tool's own schema reads", async () => {
        const renaming = z.preprocess(({ town, ...rest }) => ({ city: town, ...rest }), z.object({ city: z.string() }));
        assert.deepEqual(await runsOn(renaming, '{"town": "Oslo"}'), [{ city: "Oslo" }]);
        assert.deepEqual(await runsOn(z.object({ a: split(",") }), '{"a": "a,b"}'), [{ a: ["a", "b"] }]);
        assert.deepEqual(await runsOn(z.object({ a: z.coerce.string() }), '{"a": ["a"]}'), [{ a: "a" }]);
      });

      test("gives a preprocess step the value as written, in any call and in structured output", async () => {
        for (const [step, written, value] of [
          [split(" "), "a b", ["a", "b"]],
          [split(":"), "a:b", ["a", "b"]],
          [z.array(z.object({ b: split(":") })), [{ b: "a:b" }], [{ b: ["a", "b"] }]],
          [z.preprocess((it) => Number.parseInt(it, 16), z.number()), "10", 16],
          [z.preprocess(async (it) => it ?? "none", z.string()).optional(), null, "none"],
          [z.preprocess((it) => ({ m: "L" })[it] ?? it, z.enum(["M", "L"])), "m", "L"],
          [z.coerce.boolean(), "false", false],
          [isTrue, "true", true],
          [isTrue.default(false), "true", true],
          [z.record(z.string(), isTrue), { b: "true" }, { b: true }],
          [z.preprocess((it) => it !== "false", z.boolean()), "false", false],
          [
            z.preprocess(({ on }) => ({ on: on === "true" }), z.object({ on: z.boolean() })),
            { on: "true" },
            { on: true },
          ],
          [z.preprocess((it) => it.trim() === "true", z.boolean()), "false", false],
        ]) {
          const schema = z.object({ a: step, b: z.number() });
          for (const json of [JSON.stringify({ a: written, b: 1 }), `{a: ${JSON.stringify(written)}, b: "1",}`]) {
            assert.deepEqual(await runsOn(schema, json), [{ a: value, b: 1 }], json);
            assert.deepEqual(await runsOn(schema, undefined, hermes(json)), [{ a: value, b: 1 }], json);
            assert.deepEqual(await outputOf(schema, json), { a: value, b: 1 }, json);
          }
        }
        const [Words, input] = [z.object({ a: split(" ") }), '{"a": "a b"}'];
        assert.deepEqual(await runsOn(Words, input, hermes(input)), [{ a: ["a", "b"] }]);
      });

      /** What a native call, a call in the text and structured output give for the same JSON. */
      const everyWay = async (schema, json) => [
        ...(await runsOn(schema, json)),
        ...(await runsOn(schema, undefined, hermes(json))),
        await outputOf(schema, json),
      ];

      test("repairs the keys round a preprocess step and behind it, and the values beside it", async () => {
        const same = (schema) => z.preprocess((it) => it, schema);
        const trimmed = z.preprocess((it) => it.trim(), z.string());
        for (const [shape, json, value] of [
          [{ dryRun: isTrue }, '{"dry_run": "true"}', { dryRun: true }],
          [{ a: z.array(isTrue) }, '{"a": "true"}', { a: [true] }],
          [{ a: same(z.number().catch(0)) }, '{"a": "3"}', { a: 3 }],
          [{ a: z.preprocess((it) => [it].flat(), z.array(z.string())) }, '{"a": "[\\"x\\"]"}', { a: ["x"] }],
          [{ a: isTrue, b: same(z.number()) }, '{"a": "true", "b": "3"}', { a: true, b: 3 }],
          [{ a: same(z.object({ b: z.coerce.boolean() })) }, '{"a": {"b": "false"}}', { a: { b: false } }],
          [
            { a: z.tuple([z.number(), isTrue.meta({ id: `Flag of ${way} of ${name}` })]) },
            '{"a": ["1", "true"]}',
            { a: [1, true] },
          ],
          [{ a: z.preprocess((it) => it ?? "none", z.string()).optional() }, "{a: None}", { a: "none" }],
          [
            { a: z.preprocess(({ dry_run }) => ({ dryRun: dry_run }), z.object({ dryRun: z.boolean().optional() })) },
            '{"a": {"dry_run": true}}',
            { a: { dryRun: true } },
          ],
          [
            { a: z.preprocess((it) => it, z.object({ dryRun: z.boolean().optional() })) },
            '{"a": {"dry_run": true}}',
            { a: { dryRun: true } },
          ],
          [{ a: trimmed, b: z.array(z.coerce.boolean()) }, '{"a": " x", "b": ["false"]}', { a: "x", b: [false] }],
          [{ a: trimmed, b: z.number().catch(0).optional() }, '{"a": " x", "b": "3"}', { a: "x", b: 3 }],
          [{ a: trimmed, b: z.coerce.number().optional() }, '{"a": " x", "b": null}', { a: "x" }],
        ]) {
          assert.deepEqual(await everyWay(z.object(shape), json), [value, value, value], json);
        }
      });

      test("gives a preprocess step the value as written inside a wrapper key", async () => {
        assert.deepEqual(await outputOf(z.object({ a: isTrue }), '{"result": {"a": "true"}}'), { a: true });
      });

      test("runs no call with a key that the schema behind a preprocess step would strip", async () => {
        const schema = z.preprocess((it) => it, z.object({ city: z.string() }));
        const json = '{"city": "Oslo", "force": true}';
        assert.deepEqual([await runsOn(schema, json), await runsOn(schema, undefined, hermes(json))], [[], []]);
        const Optional = z.object({ city: z.preprocess((it) => it ?? "Oslo", z.string()).optional() });
        assert.deepEqual(await runsOn(Optional, '{"city": null, "force": true}'), []);
      });

      test("gives a preprocess step the value as written in each item of a long list", async () => {
        const rows = Array.from({ length: 200 }, (_, n) => ({ n, on: n % 3 === 0 }));
        const json = JSON.stringify({ rows: rows.map(({ n, on }) => ({ n: `${n}`, on: `${on}` })) });
        const schema = z.object({ rows: z.array(z.object({ n: z.number(), on: isTrue })) });
        assert.deepEqual(await outputOf(schema, json), { rows });
        assert.deepEqual(await runsOn(schema, json), [{ rows }]);
      });

      test("keeps a path's backslashes in a native call, although the schema would accept a tab", async () => {
        const input = String.raw`{"path": "C:\temp\new"}`;
        assert.deepEqual(await runsOn(z.object({ path: z.string() }), input), [{ path: String.raw`C:\temp\new` }]);
      });

      test("repairs what the tool's own schema would refuse, or accept by discarding it", async () => {
        assert.deepEqual(await runsOn(z.object({ a: z.array(z.string()) }), '{"a": "a b"}'), [{ a: ["a b"] }]);
        assert.deepEqual(await runsOn(z.object({ a: z.number().catch(0) }), '{"a": "3"}'), [{ a: 3 }]);
        const Stamped = z.object({ dryRun: z.boolean().optional(), at: z.number().default(Math.random) });
        assert.equal((await runsOn(Stamped, '{"dry_run": true}'))[0].dryRun, true);
        assert.deepEqual(await runsOn(Stamped, '{"force": true}'), []);
        const Both = z.object({ a: split(" "), b: z.number() });
        assert.deepEqual(await runsOn(Both, '{"a": "a b", "b": "3"}'), [{ a: ["a", "b"], b: 3 }]);
      });

      test("guesses at no value for a schema that it cannot ask", async () => {
        assert.deepEqual(await runsOn(z3.object({ a: split(" ", z3) }), '{"a": "a b"}'), [{ a: ["a", "b"] }]);
        assert.deepEqual(await runsOn(z3.object({ a: z3.number() }), '{"a": "3"}'), [{ a: 3 }]);
      });

      test("does not run a call that is cut off or invalid, and the model is told why", async () => {
        const cut = {
          text: '<tool_call>{"name": "forecast", "arguments": {"city": "Oslo", "days": 3',
          finish: "length",
        };
        assert.deepEqual((await ask([cut])).ran, []);
        const { ran, prompts, notes } = await ask([hermes('{"city": "Oslo"}'), hermes('{"city": "Oslo", "days": 2}')]);
        assert.deepEqual([ran, notes[0].kind], [[{ city: "Oslo", days: 2 }], "refused"]);
        assert.match(JSON.stringify(prompts[1].at(-1)), /days/);
      });

      test("does not run a native call that the token limit may have cut", async () => {
        assert.deepEqual((await ask([{ input: '{"city": "Oslo", "days": 3', finish: "length" }])).ran, []);
      });

      test("leaves prose alone, and calls too when told to", async () => {
        const prose = "A forecast(…) is a guess. <b>{really}</b>";
        assert.equal((await ask([prose])).steps[0].text, prose);
        const text = hermes('{"city": "Oslo", "days": 3}');
        assert.equal((await ask([text], {}, { rescueEnabled: false })).steps[0].text, text);
        assert.equal((await ask([text], { toolChoice: "none" })).steps[0].text, text);
      });

      test("leaves JSON in an answer alone if it names no tool", async () => {
        const answer = 'The record is {"name": "Bob", "parameters": {"a": 1}}';
        assert.equal((await ask([answer])).steps[0].text, answer);
      });

      test("with maxRisk safe, refuses a guess", async () => {
        const inputSchema = z.object({ cities: z.array(z.string()) });
        const options = { tools: { forecast: ai.tool({ inputSchema }) } };
        const reasons = async (reply, maxRisk) =>
          (await ask([reply], options, { maxRisk })).notes.map(({ kind }) => kind).at(-1);
        const reply = hermes('{"cities": "a b"}');
        assert.deepEqual([await reasons(reply, "guess"), await reasons(reply, "safe")], ["repaired", "refused"]);
        const json = { tools: undefined, output: ai.Output.object({ schema: inputSchema }) };
        const output = async (maxRisk) => (await ask(['{"cities": "a b"}'], json, { maxRisk })).result.output;
        assert.deepEqual(await output("guess"), { cities: ["a b"] });
        await assert.rejects(output("safe"), /No object generated/);
      });

      test("repairs structured output, and leaves what it cannot repair for the SDK to refuse", async () => {
        const options = { tools: undefined, output: ai.Output.object({ schema: Trip }) };
        const output = async (reply) => (await ask([reply], options)).result.output;
        assert.deepEqual(await output("Sure!\n```json\n{city: 'Oslo', days: \"3\",}\n```"), { city: "Oslo", days: 3 });
        await assert.rejects(output("{city: 'Oslo'}"), /No object generated/);
      });

      test("loses no data from structured output, unless maxRisk accepts that", async () => {
        const options = { tools: undefined, output: ai.Output.object({ schema: Trip }) };
        const output = async (reply, more, own) => (await ask([reply], { ...options, ...more }, own)).result.output;
        const [trip, unclosed] = [{ city: "Oslo", days: 1 }, '{"city": "Oslo", "days": 1'];
        assert.deepEqual(await output(unclosed), trip);
        await assert.rejects(output(unclosed, { stopSequences: ["4"] }), /No object generated/);
        await assert.rejects(output(`${unclosed}, ...}`), /No object generated/);
        assert.deepEqual(await output(`${unclosed}, ...}`, {}, { maxRisk: "lossy" }), trip);
        // The SDK by itself would take each of these.
        for (const member of ['"days": 2', '"wind_wanted": true']) {
          const isRefused = ({ text }) => text.startsWith(`${unclosed}, ${member}}\n\n`);
          await assert.rejects(output(`${unclosed}, ${member}}`), isRefused);
        }
      });
    });
  }
}

describe("by itself", () => {
  const paramsOf = (tools) => ({
    tools: tools.map(({ name, parameters }) => ({ type: "function", name, inputSchema: parameters })),
  });

  test("a stream gives the text and the calls of the whole reply, in every rescue case", async () => {
    const [middleware, cut] = [llmendMiddleware(), cutter(random(11))];
    const digest = (parts) => ({
      text: parts
        .map((part) => (part.type === "text" ? part.text : part.type === "text-delta" ? part.delta : ""))
        .join(""),
      calls: parts.filter(({ type }) => type === "tool-call").map(({ toolName, input }) => [toolName, input]),
    });
    for (const { id, text, tools, finishReason = "stop", calls } of rescueCases) {
      const finish = { length: "length", content_filter: "content-filter" }[finishReason] ?? "stop";
      const [reply, params] = [{ text, finish }, paramsOf(tools)];
      const model = scripted("v3", [reply, reply], cut);
      const whole = digest((await middleware.wrapGenerate({ params, doGenerate: () => model.doGenerate({}) })).content);
      const parts = [];
      for await (const part of (await middleware.wrapStream({ params, doStream: () => model.doStream({}) })).stream) {
        parts.push(part);
      }
      assert.deepEqual(digest(parts), whole, id);
      const runnable = whole.calls.filter(([, input]) => input.trimStart().startsWith("{"));
      const found = runnable.map(([name, input]) => ({ name, arguments: JSON.parse(input) }));
      if (found.length > 0) assert.deepEqual(found, calls, id);
    }
  });

  test("prose goes out before the stream ends, and cancelling reaches the model", async () => {
    const reasons = [];
    const start = (controller) => {
      controller.enqueue({ type: "text-start", id: "t" });
      controller.enqueue({ type: "text-delta", id: "t", delta: "It will rain all day" });
    };
    const doStream = async () => ({ stream: new ReadableStream({ start, cancel: (why) => void reasons.push(why) }) });
    const { stream } = await llmendMiddleware().wrapStream({ params: paramsOf([{ name: "forecast" }]), doStream });
    const reader = stream.getReader();
    await reader.read();
    assert.match((await reader.read()).value.delta, /^It will rain/);
    await reader.cancel("enough");
    assert.deepEqual(reasons, ["enough"]);
  });

  test("a wrong option is named", () => assert.throws(() => llmendMiddleware({ onNote: 1 }), /onNote/));
});

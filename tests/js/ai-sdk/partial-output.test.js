// Structured output while it is being written, inside the real AI SDK. Seeded, and LLMEND_SEEDS takes it further.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { repairOutput } from "llmend";
import { llmendMiddleware } from "llmend/ai-sdk";
import { z } from "zod";
import { repairCases } from "../cases.js";
import { cutter, fenced, random } from "../support.js";
import { SDKS, scripted } from "./support.js";

const SEEDS = Number(process.env.LLMEND_SEEDS ?? 150);

const Line = z.object({ sku: z.string(), count: z.int(), giftWrap: z.boolean().optional() });
const Order = z.object({
  note: z.string(),
  status: z.enum(["open", "on hold", "shipped"]),
  lines: z.array(Line),
  tags: z.array(z.string()),
  payment: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("card"), last4: z.string() }),
    z.object({ kind: z.literal("cash"), change: z.number().nullable() }),
  ]),
});
const lines = ["A-1", "B-2", "C-3"].map((sku, count) => ({ sku, count }));
const order = {
  note: 'Ring twice, then say "parcel".\nno answer: leave it',
  status: "on hold",
  lines,
  tags: ["gift", "fragile"],
  payment: { kind: "cash", change: 1.5 },
};

const inPiecesOf = (size) => (text) => text.match(new RegExp(`[^]{1,${size}}`, "g")) ?? [];

/** Passes a model's parts on one at a time, and counts its deltas in `clock`. `change` gives the parts to send for each. */
const paced = (clock, change) => ({
  specificationVersion: "v3",
  async wrapStream({ doStream }) {
    const { stream } = await doStream();
    async function* slowly() {
      for await (const part of stream) {
        await setImmediate();
        clock.chunks += Number(part.type === "text-delta");
        clock.hasEnded = part.type === "finish";
        yield* change(part);
      }
    }
    return { stream: ReadableStream.from(slowly()) };
  },
});

for (const [name, ai, version] of SDKS) {
  /** `middleware` is its options, or `false` for none. Each partial value has the number of the chunk that brought it. */
  async function stream(
    reply,
    output,
    { middleware = {}, cut = inPiecesOf(4), change = (part) => [part], from = "partialOutputStream", ...more } = {},
  ) {
    const [clock, partials, errors] = [{ chunks: 0 }, [], []];
    const model = ai.wrapLanguageModel({
      model: scripted(version, [reply], cut),
      middleware: [...(middleware ? [llmendMiddleware(middleware)] : []), paced(clock, change)],
    });
    const result = ai.streamText({ model, output, prompt: "?", onError: ({ error }) => errors.push(error), ...more });
    try {
      for await (const value of result[from]) partials.push({ value, ...clock });
    } catch (thrown) {
      await assert.rejects(result.output);
      return { partials, errors, thrown };
    }
    const ending = await result.output.then(
      (value) => ({ value }),
      (refusal) => ({ refusal }),
    );
    const early = partials.filter(({ hasEnded }) => !hasEnded).map(({ value }) => value);
    return { partials, early, errors, text: await result.text, ...ending };
  }
  const object = ai.Output.object({ schema: Order });
  const array = ai.Output.array({ element: Line });
  const choice = ai.Output.choice({ options: ["billing question", "billing dispute", "technical fault"] });

  describe(name, () => {
    test("valid JSON arrives as it was written, and its first partial value at most three chunks late", async () => {
      for (const [output, value] of [
        [object, order],
        [ai.Output.object({ schema: z.array(Line) }), lines],
        [array, { elements: lines }],
        [choice, { result: "technical fault" }],
      ]) {
        for (const [size, indent] of [
          [1, 0],
          [1, 2],
          [4, 2],
          [16, 0],
        ]) {
          const [text, cut] = [JSON.stringify(value, null, indent), inPiecesOf(size)];
          const [plain, mended] = [
            await stream(text, output, { cut, middleware: false }),
            await stream(text, output, { cut }),
          ];
          const delay = mended.partials[0].chunks - plain.partials[0].chunks;
          assert.ok(delay <= 3 && !mended.partials[0].hasEnded, `${delay} chunks late for ${text}`);
          assert.deepEqual([mended.text, mended.value], [text, plain.value]);
        }
      }
    });

    test("fenced and faulty JSON is repaired as it arrives", async () => {
      const faulty = `{Note: 'Ring twice, then say "parcel".\nno answer: leave it', status: "On Hold", // urgent
        lines: [{sku: "A-1", count: "0", giftWrap: null}, {count: 1 sku: "B-2", colour: {r: 1}}, {sku: "C-3", count: 2},],
        tags: ["gift", "fragile", "payment": {kind: "cash", change: "1.5"}}`;
      for (const lead of ["", "Sure!\n", "<think>Maybe {note: 'x'}</think>\n"]) {
        const { early, value } = await stream(`${lead}${fenced(faulty)}\nAnything else?`, object);
        assert.deepEqual([early[0], early.at(-1), value], [{ note: early[0].note }, order, order]);
        assert.ok(order.note.startsWith(early[0].note) && early.length > 15);
      }
    });

    test("what may yet be read otherwise waits, and causes no error", async () => {
      const schema = z.object({ a: z.string(), b: z.object({ c: z.string() }).optional(), d: z.int().optional() });
      for (const text of [
        String.raw`{"a": "So 3 \times 4 = \frac{24}{2}"}`,
        String.raw`{"a": "src\test\run.py"}`,
        '{"a": "It is so.\n\n"d": 4\n}',
        '{"a": "one " +\n "two"}',
        '{"a": "a": "one"}',
        '{"a": +4915}',
        '{"a": "x", "b": {"c": "y", "d": 1}',
        '{"a": "x", "b": {"data": {"c": "y"}}}',
        '{"a": "x", "b": "{\\"c\\": \\"y\\"}", "d": 1}',
        '{"data": {"a": "x"}}',
        '{"a": "half \ud83d and whole 😀", "d": "1"}',
        'For example: {"a": "x"}\nMine:\n{"a": "y"}',
        'I first had {"a": "x"}, but no.\n{"a": "y"}',
      ]) {
        const expected = repairOutput({ schema, input: text, finishReason: "stop" });
        if (!expected.success) assert.fail(`not repaired: ${text}`);
        assert.deepEqual(
          (await stream(text, ai.Output.object({ schema }), { cut: inPiecesOf(1) })).value,
          expected.data,
          text,
        );
      }
    });

    test("valid JSON with a key that resembles an optional one is not overturned", async () => {
      const user = { properties: { id: { type: "integer" }, nickName: { type: "string", maxLength: 80 } } };
      const output = ai.Output.object({ schema: ai.jsonSchema({ properties: { user, ok: { type: "boolean" } } }) });
      for (const nick_name of [null, "long ".repeat(20)]) {
        const valid = { user: { id: 1, nick_name }, ok: true };
        assert.deepEqual((await stream(JSON.stringify(valid), output)).value, valid);
      }
    });

    test("lenient values are read as they arrive, and only on request", async () => {
      const schema = z.object({ paid: z.boolean(), total: z.number(), due: z.iso.date(), tip: z.number().nullable() });
      const [output, text] = [
        ai.Output.object({ schema }),
        '{"paid": "yes", "total": -7,250.00, "due": "March 3, 2025"}',
      ];
      const read = { paid: true, total: -7250, due: "2025-03-03" };
      const { early, value } = await stream(text, output, { middleware: { lenient: true } });
      assert.deepEqual([early.at(-1).total, value], [read.total, { ...read, tip: null }]);
      assert.equal((await stream(text, output)).value, undefined);
    });

    test("a correction of what was sent ends the stream in an error, unless partial output is off", async () => {
      const [output, text] = [
        ai.Output.object({ schema: Line }),
        "{sku: 'A', count: 1}\nNo, wait:\n{sku: 'A', count: 2}",
      ];
      const { thrown } = await stream(text, output);
      assert.deepEqual([thrown.code, thrown.context.originalInput], ["OVERTURNED", text]);
      assert.deepEqual(JSON.parse(thrown.context.repaired), { sku: "A", count: 2 });
      const { early, value } = await stream(text, output, { middleware: { partialOutput: false } });
      assert.deepEqual([early, value], [[], { sku: "A", count: 2 }]);
    });

    test("a reply that is cut off or does not fit gives no object, and says why", async () => {
      const output = ai.Output.object({ schema: Line });
      const cut = await stream({ text: "{sku: 'A', count: 12", finish: "length" }, output);
      assert.match(cut.refusal.message, /No object generated/);
      assert.match(cut.errors[0].message, /cut off/);
      assert.equal(cut.errors[0].context.originalInput, "{sku: 'A', count: 12");
      for (const text of ['{"sku": "A", "count": "many"}', "I cannot {help} with that."]) {
        assert.equal((await stream(text, output)).refusal.text, text);
      }
    });

    test("deltas with no start of their block are repaired all the same", async () => {
      const change = (part) => (/^text-(start|end)$/.test(part.type) ? [] : [part]);
      const { value, errors } = await stream("{sku: 'A', count: 1}", ai.Output.object({ schema: Line }), { change });
      assert.deepEqual([value, errors], [{ sku: "A", count: 1 }, []]);
    });

    test("after an error in the stream, a normal finish does not make a cut reply whole", async () => {
      const change = (part) => (part.type === "finish" ? [{ type: "error", error: "Lost" }, part] : [part]);
      const { refusal } = await stream('{"sku": "A", "count": 12', ai.Output.object({ schema: Line }), { change });
      assert.match(refusal.message, /No object generated/);
    });

    test("Output.array gives each element as it ends, with or without the wrapper", async () => {
      const items = lines.map(({ sku, count }) => `{sku: '${sku}', count: "${count}"}`);
      for (const text of [`{elements: [${items}]}`, fenced(`[${items}]`)]) {
        const { partials, early, value } = await stream(text, array, { from: "elementStream" });
        assert.deepEqual(
          [partials.map(({ value }) => value), early.slice(0, 2), value],
          [lines, lines.slice(0, 2), lines],
        );
      }
      for (const text of [items.join("\n"), `{"items": [${items}]}`]) {
        assert.deepEqual((await stream(text, array)).value, lines, text);
      }
    });

    test("Output.choice takes the choice with or without the wrapper, and guesses at none", async () => {
      for (const text of ["{result: 'Billing Dispute'}", '"billing dispute"', "Billing dispute."]) {
        assert.equal((await stream(text, choice)).value, "billing dispute", text);
      }
      for (const text of ["billing", "It is not a billing dispute.", '{"result": "other"}']) {
        assert.match((await stream(text, choice)).refusal.message, /No object generated/, text);
      }
      assert.ok((await stream("billing dispute", choice, { middleware: { maxRisk: "safe" } })).refusal);
    });

    test("beside tools, a call that is written as JSON is never shown as the object", async () => {
      const output = ai.Output.object({ schema: z.object({ name: z.string(), city: z.string() }) });
      const ran = [];
      const forecast = ai.tool({ inputSchema: z.object({ city: z.string() }), execute: (args) => ran.push(args) });
      for (const text of [
        '{"name": "forecast", "arguments": {"city": "Oslo"}}',
        '[TOOL_CALLS]forecast[ARGS]{"city": "Oslo"}',
        'Action: forecast\nAction Input:\n{"city": "Oslo"}',
      ]) {
        const { partials, text: said } = await stream(text, output, { tools: { forecast } });
        assert.deepEqual([partials, said, ran.splice(0)], [[], "", [{ city: "Oslo" }]]);
      }
      const { early } = await stream("{name: 'Fjord', city: 'Oslo and Bergen'}", output, { tools: { forecast } });
      assert.equal(early[0].name, "Fjord");
      const reply = { text: "{name: 'Fjord', city: 'Oslo'}", input: '{"city": "Oslo"}' };
      assert.deepEqual([(await stream(reply, output, { tools: { forecast } })).errors, ran], [[], [{ city: "Oslo" }]]);
    });

    test("for any reply, the object is that of repairOutput, or there is an error", async () => {
      const counts = { repaired: 0, given: 0 };
      for (let seed = 0; seed < SEEDS; seed += 1) {
        const rng = random(seed);
        const text = damaged(rng);
        const expected = repairOutput({ schema: Order, input: text, finishReason: "stop" });
        const { value } = await stream(text, object, { cut: rng.pick([inPiecesOf(7), inPiecesOf(40)]) });
        if (value !== undefined) assert.deepEqual(value, expected.data, text);
        counts.repaired += Number(expected.success);
        counts.given += Number(value !== undefined);
      }
      assert.ok(counts.given > 0.7 * counts.repaired && counts.repaired > SEEDS / 3, JSON.stringify(counts));
    });
  });
}

/** `order`, with up to three random faults. */
function damaged(rng) {
  const splice = (text, insert, length) => {
    const at = rng.below(text.length);
    return text.slice(0, at) + insert + text.slice(at + length);
  };
  const dropOne = (marks) => (text) => {
    const { index } = rng.pick([...text.matchAll(marks)]) ?? { index: 0 };
    return text.slice(0, index) + text.slice(index + 1);
  };
  const faults = [
    fenced,
    dropOne(/[,"]/g),
    dropOne(/[\]}]/g),
    (text) => text.replace(/"(\w+)":/g, "$1:"),
    (text) => text.replace(/(?<=: ?)([\d.]+)/g, '"$1"'),
    (text) => text.replace("count", rng.pick(["Count", 'gift_wrap": true, "count', 'count": 9, "count'])),
    (text) => splice(text, rng.pick(['"', "\\", "\n", "}", "]", "// ", "...", "</think>"]), 0),
    (text) => splice(text, "", rng.below(12)),
    (text) => text.slice(0, 1 + rng.below(text.length)),
    (text) => `${text}\n${rng.pick(["Done.", JSON.stringify({ ...order, tags: [] })])}`,
  ];
  let text = JSON.stringify(order, null, rng.pick([0, 2]));
  for (let left = rng.below(4); left > 0; left -= 1) text = rng.pick(faults)(text) || text;
  return text;
}

test("every labelled case streams to the text of the whole reply, or to JSON with its value, or ends in an error", async () => {
  const [middleware, cut] = [llmendMiddleware(), cutter(random(5))];
  let overturned = 0;
  for (const { input, schema } of repairCases) {
    const [params, model] = [{ responseFormat: { type: "json", schema } }, scripted("v3", [input, input], cut)];
    const { content } = await middleware.wrapGenerate({ params, doGenerate: () => model.doGenerate({}) });
    const whole = content[0]?.text ?? "";
    let [text, hasError] = ["", false];
    try {
      for await (const part of (await middleware.wrapStream({ params, doStream: () => model.doStream({}) })).stream) {
        text += part.delta ?? "";
        hasError ||= part.type === "error";
      }
    } catch (error) {
      assert.equal(error.code, "OVERTURNED");
      [hasError, overturned] = [true, overturned + 1];
    }
    if (hasError) assert.throws(() => JSON.parse(text), SyntaxError, input);
    else if (text !== whole) assert.deepEqual(JSON.parse(text), JSON.parse(whole), input);
  }
  assert.ok(overturned < 0.04 * repairCases.length, `${overturned} overturned`);
});

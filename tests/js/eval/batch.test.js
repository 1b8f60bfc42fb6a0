import assert from "node:assert/strict";
import { test } from "node:test";
import { summarize } from "llmend/eval";
import { completion, delta, events, nativeCall, status } from "../client/support.js";
import { named, rowsOf } from "./support.js";

const scenarios = named("basic_2step");
const SOLUTION = [nativeCall("get_harbour", '{"name":"Skarvik"}'), nativeCall("finish", '{"depth_m":14}')];
const nextCall = ({ messages }) => SOLUTION[messages.length > 2 ? 1 : 0];
const solving = (body) =>
  Response.json(completion({ tool_calls: [nextCall(body)] }, "tool_calls", { prompt_tokens: 9, completion_tokens: 4 }));

function backendWith(reply) {
  const requests = [];
  const fetch = async (url, init) => {
    requests.push(await new Request(url, init).json());
    return reply(requests.at(-1), init);
  };
  return { requests, backend: { backend: "openai", baseUrl: "http://model.test", model: "m", fetch } };
}

for (const via of ["runner", "proxy"]) {
  test(`through the ${via}, paired runs send the same first request, and rows count tokens`, async () => {
    const { backend, requests } = backendWith(solving);
    const ablations = ["reforged", "plain_loop", "bare"];
    const rows = await rowsOf({ via, backend, scenarios, ablations, runs: 2, seed: 40, temperature: 0.5 });
    const firsts = requests.filter(({ messages }) => messages.length === 2);
    const digest = ({ seed, temperature, messages, tools }) => ({ seed, temperature, messages, tools });
    const expected = [41, 41, 41, 42, 42, 42].map((seed) => ({ ...digest(firsts[0]), seed, temperature: 0.5 }));
    assert.deepEqual(firsts.map(digest), expected);
    for (const { correct, simulated, input_tokens, output_tokens } of rows) {
      assert.deepEqual([correct, simulated, input_tokens, output_tokens], [true, false, 18, 8]);
    }
  });

  test(`through the ${via}, a backend that is down, busy or refusing gives no row`, async () => {
    const down = () => Promise.reject(new TypeError("fetch failed"));
    for (const reply of [
      down,
      status(200, "<html>"),
      ...[400, 401, 402, 429, 500, 503].map((it) => status(it, "No")),
    ]) {
      const { backend } = backendWith(reply);
      for (const stream of [false, true]) {
        await assert.rejects(rowsOf({ via, scenarios, backend, stream }), { name: "BackendError" });
      }
    }
  });
}

test("a server's error after the model has replied counts against it", async () => {
  const { backend } = backendWith((body) => (body.messages.length > 2 ? status(500, "No")() : solving(body)));
  assert.equal((await rowsOf({ backend, scenarios }))[0].error_type, "BackendError");
});

test("a stream that breaks off starts the run again, at most twice", async () => {
  const outcome = async (breaks) => {
    const { backend } = backendWith((body) => {
      const text =
        breaks-- > 0
          ? events(delta({ content: "Wa" }))
          : `${events(delta({ tool_calls: [{ index: 0, ...nextCall(body) }] }, "tool_calls"))}data: [DONE]\n\n`;
      return new Response(text);
    });
    const [{ correct, stream_retries, error_type }] = await rowsOf({ backend, scenarios, stream: true });
    return [correct, stream_retries, error_type];
  };
  assert.deepEqual(await outcome(2), [true, 2, null]);
  assert.deepEqual(await outcome(3), [null, 2, "StreamError"]);
});

test("a run that takes too long is a failed row, and its request is cancelled", async () => {
  const signals = [];
  const { backend } = backendWith((_, { signal }) => new Promise(() => signals.push(signal)));
  const [{ completed, error_type }] = await rowsOf({ backend, scenarios, runTimeout: 0.2 });
  assert.deepEqual([completed, error_type, signals[0].aborted], [false, "TimeoutError", true]);
});

test("aborting gives no row for the run in hand", async () => {
  const controller = new AbortController();
  const { backend } = backendWith(() => new Promise(() => controller.abort(new Error("Enough"))));
  await assert.rejects(rowsOf({ backend, scenarios, signal: controller.signal }), /Enough/);
});

test("a validator that throws, or gives no boolean, counts against the score and not the accuracy", async () => {
  const validators = [() => true, () => "yes", () => assert.fail("Broken")];
  const own = validators.map((validate, index) => ({ ...scenarios[0], name: `own ${index}`, validate }));
  const rows = await rowsOf({ simulate: {}, scenarios: own });
  assert.match(rows[1].validation_error, /true or false/);
  assert.match(rows[2].validation_error, /Broken/);
  const [{ score, validatedAccuracy, completionRate }] = summarize(rows);
  assert.deepEqual([score, validatedAccuracy, completionRate], [1 / 3, 1, 1]);
});

test("rows that are done are left out, but only those of the same configuration", async () => {
  const done = await rowsOf({ simulate: {}, scenarios, runs: 3 });
  const runs = async (options) => (await rowsOf({ simulate: {}, scenarios, runs: 4, ...options })).map((it) => it.run);
  assert.deepEqual(await runs({ done: [done[0], done[2]] }), [2, 4]);
  assert.deepEqual(await runs({ done, temperature: 0 }), [1, 2, 3, 4]);
  await assert.rejects(runs({ done: [{ ...done[0], gen: 0 }] }), /generation 0/);
});

test("a wrong option or scenario is named before any run", async () => {
  const { backend, requests } = backendWith(solving);
  const faults = [
    [{ backend: undefined }, /either/],
    [{ simulate: {} }, /either/],
    [{ backend: undefined, simulate: { prose: 2 } }, /prose/],
    [{ runs: 0 }, /runs/],
    [{ ablations: ["no_luck"] }, /ablations/],
    [{ via: "proxy", ablations: ["no_steps"] }, /remove nothing/],
    [{ scenarios: [...scenarios, ...scenarios] }, /same name/],
    [{ scenarios: [...scenarios, { ...scenarios[0], name: "b", validate: undefined }] }, /"b".*validate/],
  ];
  for (const [options, cause] of faults) await assert.rejects(rowsOf({ backend, scenarios, ...options }), cause);
  assert.deepEqual(requests, []);
});

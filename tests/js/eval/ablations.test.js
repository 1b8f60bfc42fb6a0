import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { COMPACTION_SCENARIOS, parseRow, SCENARIOS, summarize } from "llmend/eval";
import { named, rowsOf } from "./support.js";

const SHORT = SCENARIOS.slice(0, 4);

/** Each has the fault that the guardrail is for, and the count in a guarded row that credits it. */
const FAULTS = {
  no_rescue: [{ textCall: 1 }, SHORT, (row) => row.rescued_calls.hermes],
  no_repair: [{ malformedArguments: 1 }, SHORT, (row) => row.argument_repairs],
  no_nudge: [{ prose: 0.4 }, SHORT, (row) => row.retry_nudges],
  no_steps: [{ earlyFinish: 0.4 }, SCENARIOS.slice(0, 12), (row) => row.step_nudges],
  no_recovery: [{}, named("error_recovery", "error_recovery_stateful"), (row) => row.tool_errors],
  no_compact: [{}, COMPACTION_SCENARIOS.slice(1), (row) => row.compaction_events],
  plain_loop: [{ textCall: 0.5 }, SHORT, (row) => row.rescued_calls.hermes],
  bare: [{ unknownTool: 0.3 }, SHORT, (row) => row.retry_nudges],
};

async function scores(options) {
  const rows = await rowsOf({ runs: 5, ...options });
  return { rows, ...Object.fromEntries(summarize(rows).map((it) => [it.ablation, it])) };
}

for (const via of ["runner", "proxy"]) {
  describe(`through the ${via}`, () => {
    for (const [ablation, [simulate, scenarios, credit]] of Object.entries(FAULTS)) {
      if (via === "proxy" && ["no_steps", "no_compact"].includes(ablation)) continue;

      test(`${ablation} falls on the fault that its guardrail is for`, async () => {
        const result = await scores({ via, simulate, scenarios, ablations: ["reforged", ablation] });
        const [guarded, ablated] = [result.reforged.score, result[ablation].score];
        assert.ok(guarded >= 0.9 && ablated <= guarded - 0.2, `${guarded} against ${ablated}`);
        assert.ok(result.rows.some((row) => row.ablation === "reforged" && credit(row) > 0));
      });

      test(`${ablation} loses nothing without that fault`, async () => {
        const result = await scores({ via, simulate: {}, scenarios: SHORT, ablations: [ablation], runs: 1 });
        assert.equal(result[ablation].score, 1);
      });
    }

    test("all 26 are solved while streaming, with calls as faulty text", async () => {
      const simulate = { textCall: 0.5, malformedArguments: 0.5 };
      const { reforged } = await scores({ via, simulate, stream: true, runs: 1 });
      assert.deepEqual([reforged.attempted, reforged.score, reforged.efficiency], [26, 1, 1]);
    });
  });
}

test("the plain loop recovers from errors that end a bare run", async () => {
  const scenarios = named("error_recovery", "inconsistent_api_recovery");
  const simulate = { wrongArguments: 0.3, unknownTool: 0.1, malformedArguments: 0.1 };
  const { plain_loop, bare } = await scores({ simulate, scenarios, ablations: ["plain_loop", "bare"] });
  assert.ok(plain_loop.score >= 0.9 && bare.score <= 0.1, `${plain_loop.score} against ${bare.score}`);
  assert.deepEqual([plain_loop.rescues, plain_loop.repairs, plain_loop.nudges], [0, 0, 0]);
});

test("a call before its prerequisite is credited to that nudge", async () => {
  const [scenario] = named("sequential_reasoning");
  const hasty = { ...scenario, solution: scenario.solution.slice(1) };
  const [row] = await rowsOf({ simulate: {}, scenarios: [hasty] });
  assert.deepEqual([row.prerequisite_nudges > 0, row.error_type], [true, "PrerequisiteError"]);
});

test("a seed repeats a batch, and each row reads back as it was written", async () => {
  const batch = async (seed) =>
    (await rowsOf({ simulate: { prose: 0.4 }, scenarios: SHORT, runs: 3, seed })).map((it) => ({
      ...it,
      elapsed_s: 0,
    }));
  const rows = await batch(7);
  assert.deepEqual(await batch(7), rows);
  const calls = (rows) => rows.map(({ iterations }) => iterations);
  assert.notDeepEqual(calls(await batch(70)), calls(rows));
  for (const row of rows) assert.deepEqual(parseRow(JSON.stringify(row)), row);
});

test("through the proxy, Ollama is asked for the same window as by the runner", async () => {
  const windows = [];
  const fetch = async (_url, { body }) => {
    windows.push(JSON.parse(body).options?.num_ctx);
    return Response.json({ message: { role: "assistant", content: "No." }, done: true, done_reason: "stop" });
  };
  const backend = { backend: "ollama", model: "m", contextLength: 4096, fetch };
  await rowsOf({ backend, simulate: undefined, via: "proxy", runs: 1, scenarios: SHORT.slice(0, 1) });
  assert.deepEqual(new Set(windows), new Set([4096]));
});

test("no_steering and no_loop_guard remove what they name, as the transcripts show", async () => {
  const harbour = { function: { name: "get_harbour", arguments: { name: "Skarvik" } } };
  // It answers the question in prose, and replies to anything else with the same call.
  const fetch = async (_url, { body }) => {
    const message = JSON.parse(body).messages.at(-1).content.includes("How deep") ? {} : { tool_calls: [harbour] };
    return Response.json({ message: { role: "assistant", content: "Deep.", ...message }, done: true });
  };
  const transcripts = [];
  const rows = await rowsOf({
    backend: { backend: "ollama", model: "m", fetch },
    simulate: undefined,
    scenarios: SHORT.slice(0, 1),
    ablations: ["reforged", "no_steering", "no_loop_guard"],
    onTranscript: (transcript) => transcripts.push(transcript),
  });
  assert.deepEqual(
    rows.map((row) => [row.error_type, row.repeat_nudges]),
    [
      ["RepeatedCallError", 2],
      ["RepeatedCallError", 2],
      ["MaxIterationsError", 0],
    ],
  );
  assert.deepEqual(
    transcripts.map(({ history }) => /get_harbour/.test(history[3].content)),
    [true, false, true],
  );
  assert.deepEqual(transcripts[0].forcedTools, [null, ["get_harbour"], null, null, null]);
  for (const name of ["no_steering", "no_loop_guard"]) {
    await assert.rejects(rowsOf({ via: "proxy", simulate: {}, ablations: [name] }), {
      name: "TypeError",
      message: /remove nothing/,
    });
  }
});

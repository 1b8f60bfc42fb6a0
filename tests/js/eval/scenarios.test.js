import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { COMPACTION_SCENARIOS, SCENARIOS } from "llmend/eval";
import { named, rowsOf } from "./support.js";

const IDEAL_CALLS = {
  basic_2step: 2,
  sequential_3step: 3,
  error_recovery: 3,
  tool_selection: 3,
  argument_fidelity: 3,
  sequential_reasoning: 4,
  conditional_routing: 4,
  data_gap_recovery: 5,
  relevance_detection: 1,
  data_gap_recovery_extended: 8,
  argument_transformation: 5,
  inconsistent_api_recovery: 8,
  grounded_synthesis: 10,
};
const idealOf = ({ name }) => IDEAL_CALLS[name.replace(/_stateful$/, "")] ?? 11;

test("there are thirteen designs in two forms, in two suites", () => {
  const names = Object.keys(IDEAL_CALLS).flatMap((name) => [name, `${name}_stateful`]);
  assert.deepEqual(
    SCENARIOS.map(({ name }) => name),
    names,
  );
  const tagged = (tag) => SCENARIOS.filter(({ tags }) => tags.includes(tag)).length;
  assert.deepEqual(["og18", "advanced_reasoning", "stateful", "plumbing"].map(tagged), [18, 8, 13, 6]);
});

for (const scenario of [...SCENARIOS, ...COMPACTION_SCENARIOS]) {
  describe(scenario.name, () => {
    const scenarios = [scenario];

    test("is solved in the ideal number of calls, each time", async () => {
      for (const row of await rowsOf({ scenarios, simulate: {}, runs: 2 })) {
        const { correct, iterations, ideal_iterations, simulated } = row;
        assert.deepEqual([correct, iterations, ideal_iterations], [true, idealOf(scenario), idealOf(scenario)]);
        assert.equal(simulated, true);
      }
    });

    test("scores nothing for a plausible wrong answer", async () => {
      const [{ completed, correct }] = await rowsOf({ scenarios, simulate: { wrongAnswer: 1 } });
      assert.deepEqual([completed, correct], [true, false]);
    });

    test("shows each id before the solution uses it", async () => {
      let messages;
      await rowsOf({ scenarios, simulate: {}, onTranscript: (transcript) => ({ messages } = transcript) });
      const shown = messages.flatMap(({ role, content }) => (role === "assistant" ? [] : content)).join("\n");
      // Compaction drops the ids that have been used.
      const steps = scenario.budgetTokens ? scenario.solution.slice(-1) : scenario.solution;
      const ids = JSON.stringify(steps.map(({ args }) => args)).match(/\b[A-Z]+-\d[\w-]*/g) ?? [];
      assert.deepEqual(
        ids.filter((id) => !shown.includes(id)),
        [],
      );
    });
  });
}

test("a stateful scenario gives nothing for the right answer alone", async () => {
  const guessing = SCENARIOS.filter(({ tags, solution }) => tags.includes("stateful") && solution.length > 1).map(
    (scenario) => ({ ...scenario, solution: scenario.solution.slice(-1) }),
  );
  const rows = await rowsOf({ scenarios: guessing, simulate: {}, ablations: ["no_steps"] });
  assert.deepEqual(
    rows.map(({ correct }) => correct),
    Array(12).fill(false),
  );
});

test("calling an irrelevant tool fails only the stateful form", async () => {
  const meddling = named("relevance_detection", "relevance_detection_stateful").map((scenario) => ({
    ...scenario,
    solution: [{ tool: "book_seat", args: { train: "Friday" } }, ...scenario.solution],
  }));
  const [plain, stateful] = await rowsOf({ scenarios: meddling, simulate: {} });
  assert.deepEqual([plain.correct, stateful.correct], [true, false]);
});

test("an answer that only contains the right one is wrong", () => {
  const [{ validate }] = named("sequential_reasoning");
  assert.deepEqual(
    [" gdynia", "Gdynia or Rotterdam", ["Gdynia"], undefined].map((port) => validate({ port })),
    [true, false, false, false],
  );
});

test("each compaction chain forces its phase", async () => {
  const rows = await rowsOf({ scenarios: COMPACTION_SCENARIOS, simulate: {} });
  assert.deepEqual(
    rows.map(({ compaction_phase }) => compaction_phase),
    [0, 1, 2, 3],
  );
});

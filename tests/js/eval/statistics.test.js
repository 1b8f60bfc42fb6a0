// Expected values are from SciPy 1.17 (`binomtest`, `chi2.sf`, `bootstrap`), and Holm's from statsmodels.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parseRow, summarize } from "llmend/eval";
import { row } from "./support.js";

const summaries = (rows) => summarize(rows.map((fields) => parseRow(JSON.stringify(row(fields)))));
const runs = (count, fieldsOf) => Array.from({ length: count }, (_, run) => ({ run, ...fieldsOf(run) }));
const near = (actual, expected, within) => assert.ok(Math.abs(actual - expected) <= within, `${actual} ≠ ${expected}`);

/** A scenario with `b` runs that only the guarded side got right, `c` that only the other did, and two that agree. */
const pairs = (b, c, ablation = "bare") => [
  ...runs(b + c + 2, (run) => ({ scenario: ablation, correct: run < b || run === b + c })),
  ...runs(b + c + 2, (run) => ({ scenario: ablation, ablation, correct: run >= b && run <= b + c })),
];
const comparisonOf = (rows, ablation = "bare") => summaries(rows).find((it) => it.ablation === ablation).againstGuarded;

test("Wilson intervals", () => {
  for (const [correct, attempted, low, high] of [
    [0, 10, 0, 0.277540168767],
    [1, 1, 0.206543291474, 1],
    [7, 10, 0.39677321998, 0.892210712514],
    [26, 26, 0.871266956195, 1],
    [81, 260, 0.258332127004, 0.370232890795],
    [1299, 1300, 0.9956554987, 0.999864202466],
  ]) {
    const [{ wilson }] = summaries(runs(attempted, (run) => ({ correct: run < correct })));
    near(wilson[0], low, 1e-11);
    near(wilson[1], high, 1e-11);
  }
});

test("McNemar's test, exact up to 25 discordant pairs and by χ² beyond", () => {
  for (const [b, c, p] of [
    [0, 0, 1],
    [1, 0, 1],
    [5, 5, 1],
    [9, 1, 0.021484375],
    [3, 12, 0.03515625],
    [25, 0, 5.96046447754e-8],
    [18, 7, 0.0432852506638],
    [18, 8, 0.0775561667437],
    [13, 13, 0.844519267473],
    [60, 35, 0.0138030648624],
    [400, 20, 2.33771394388e-76],
  ]) {
    const comparison = comparisonOf(pairs(b, c));
    assert.deepEqual([comparison.b, comparison.c, comparison.difference], [b, c, (c - b) / (b + c + 2)]);
    near(comparison.p, p, p * 1e-10);
  }
});

test("Holm's correction covers the ablations of one set-up", () => {
  const family = { bare: [9, 1, 0.0859375], a: [3, 12, 0.10546875], b: [18, 7, 0.10546875], c: [5, 5, 1] };
  const rows = Object.entries(family).flatMap(([ablation, [b, c]]) => pairs(b, c, ablation));
  const elsewhere = pairs(20, 0, "d").map((fields) => ({ ...fields, model: "other" }));
  for (const [ablation, [, , p]] of Object.entries(family)) {
    near(comparisonOf([...rows, ...elsewhere], ablation).adjustedP, p, 1e-12);
  }
});

test("intervals that resample scenarios", () => {
  const rows = [10, 10, 9, 10, 0, 2, 7, 10, 10, 1, 0, 5, 8, 10, 3, 10, 6, 0, 10, 9].flatMap((correct, index) => [
    ...runs(10, () => ({ scenario: `s${index}` })),
    ...runs(10, (run) => ({ scenario: `s${index}`, ablation: "bare", correct: run < correct })),
  ]);
  const [, { scenarioInterval, againstGuarded }] = summaries(rows);
  // SciPy drew 400,000 times, and llmend draws 2,000.
  for (const [index, end] of [0.475, 0.815].entries()) near(scenarioInterval[index], end, 0.015);
  for (const [index, end] of [-0.525, -0.185].entries()) near(againstGuarded.differenceInterval[index], end, 0.015);
  assert.deepEqual(summaries(rows.toReversed())[1].scenarioInterval, scenarioInterval);
  assert.equal(summaries([{}])[0].scenarioInterval, null);
});

test("each metric counts the runs that it should", () => {
  const [summary] = summaries([
    { run: 1, iterations: 2, ideal_iterations: 2, wasted_calls: 0, elapsed_s: 1 },
    { run: 2, iterations: 6, ideal_iterations: 2, wasted_calls: 4, elapsed_s: 2 },
    { run: 3, iterations: 10, ideal_iterations: 2, wasted_calls: 8, elapsed_s: 6, correct: false },
    { run: 4, iterations: 15, ideal_iterations: 2, elapsed_s: 300, completed: false, correct: null },
  ]);
  const { score, validatedAccuracy, completionRate, efficiency, meanWastedCalls, meanSeconds } = summary;
  assert.deepEqual(
    [score, validatedAccuracy, completionRate, efficiency, meanWastedCalls, meanSeconds],
    [0.5, 2 / 3, 0.75, 0.5, 4, 3],
  );
  assert.deepEqual(JSON.parse(JSON.stringify(summary)).scenarios, { basic_2step: { attempted: 4, correct: 2 } });
  assert.equal(summaries([{ iterations: 1, ideal_iterations: 4 }])[0].efficiency, 1);
  assert.equal(summaries([{ completed: false, correct: null }])[0].validatedAccuracy, null);
});

test("the newest generation of a configuration stands, and an older one elsewhere is marked", () => {
  const all = summaries([{ gen: 1 }, { gen: 2, correct: false }, { gen: 1, model: "old" }]);
  assert.deepEqual(
    all.map(({ model, score, isOutdated }) => [model, score, isOutdated]),
    [
      ["old", 1, true],
      ["m", 0, false],
    ],
  );
});

test("a name gives its family and quantisation", () => {
  for (const [model, family, quantisation] of [
    ["qwen3:8b-q4_K_M", "qwen3", "Q4_K_M"],
    ["/models/Ministral-3-8B-Instruct-2512-Q8_0.gguf", "ministral-3", "Q8_0"],
    ["SmolLM3-3B-Q4_K_M", "smollm3", "Q4_K_M"],
    ["Mixtral-8x7B-Instruct.IQ2_XXS.llamafile", "mixtral", "IQ2_XXS"],
    ["claude-haiku-4-5", "claude-haiku-4-5", "unknown"],
  ]) {
    const [summary] = summaries([{ model }]);
    assert.deepEqual([summary.family, summary.quantisation], [family, quantisation]);
  }
});

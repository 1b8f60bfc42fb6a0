import { evaluate, SCENARIOS } from "llmend/eval";

export async function rowsOf(options) {
  const rows = [];
  for await (const row of evaluate({ runs: 1, ...options })) rows.push(row);
  return rows;
}

export const named = (...names) => SCENARIOS.filter(({ name }) => names.includes(name));

/** A made-up row, for tests of what reads rows. */
export const row = (fields) => ({
  format: 1,
  gen: 2,
  model: "m",
  backend: "ollama",
  reasoning_replay: "none",
  scenario: "basic_2step",
  run: 1,
  completed: true,
  correct: true,
  iterations: 2,
  ...fields,
});

export const jsonLines = (rows) => rows.map((it) => `${JSON.stringify(it)}\n`).join("");

const ABLATIONS = ["reforged", "plain_loop", "bare"];

/** Made-up rows, 390 for each model. A later model is better, and each ablation is worse than the last. */
export function manyRows(count) {
  return Array.from({ length: count }, (_, index) => {
    const [model, ablation, run] = [Math.floor(index / 390), index % 3, Math.floor((index % 390) / 78) + 1];
    const { name: scenario, tags } = SCENARIOS[Math.floor(index / 3) % 26];
    const correct = (Math.imul(index + 1, 0x9e3779b1) >>> 16) % 100 < 60 + (model % 35) - 22 * ablation;
    const setup = { model: `family${model % 7}-${model}b-Q${model % 2 ? "8_0" : "4_K_M"}`, backend: "llamaserver" };
    return row({ ...setup, ablation: ABLATIONS[ablation], scenario, tags, run, correct, planned_rows: 130 });
  });
}

// One chain of ten long results, under budgets that force each phase of compaction.
import { type Design, scenarioOf, step } from "./design.js";
import type { Scenario } from "./types.js";

const STAGES = "farm depot mill silo bakery packer warehouse carrier shop till".split(" ");
const lot = (index: number) => `L-${1000 + (((index + 1) * 7919) % 9000)}`;

/** About 550 tokens, with all that matters in the first line. */
function record(index: number): string {
  const line = (hour: number) =>
    `Check ${hour + 1} at the ${STAGES[index]}: the seals were whole, the room was dry, and nothing was out of the ordinary.`;
  return [`The lot left as ${lot(index + 1)}.`, ...Array.from({ length: 22 }, (_, hour) => line(hour))].join("\n");
}

const chain: Design = {
  name: "compaction_chain",
  description: "A ten-step dependency chain with long results",
  tags: ["compaction"],
  role: "You trace food. A lot gets a new number at each stage.",
  userMessage: `Follow the lot ${lot(0)} through these stages: ${STAGES.join(", ")}. What was its last number?`,
  maxIterations: 20,
  tools: (world) =>
    STAGES.map((stage, index) =>
      world.lookup(`trace_${stage}`, `Trace a lot at the ${stage}.`, "lot", {
        records: { [lot(index)]: record(index) },
      }),
    ),
  steps: STAGES.map((stage, index) => step(`trace_${stage}`, { lot: lot(index) })),
  answer: { lot: lot(STAGES.length) },
  mistake: { lot: lot(STAGES.length - 1) },
};

const BUDGETS = { baseline: undefined, p1: 3600, p2: 2200, p3: 1536 };

/** One long chain under four budgets. They are not part of `SCENARIOS`. */
export const COMPACTION_SCENARIOS: readonly Scenario[] = Object.entries(BUDGETS).map(([phase, budgetTokens]) => ({
  ...scenarioOf({ ...chain, name: `${chain.name}_${phase}` }, false),
  budgetTokens,
}));

import { ADVANCED } from "./advanced.js";
import { scenarioOf } from "./design.js";
import { RELEVANCE, SELECTION } from "./fidelity.js";
import { PLUMBING } from "./plumbing.js";
import { REASONING } from "./reasoning.js";
import type { Scenario } from "./types.js";

const BASELINE = [...PLUMBING, ...SELECTION, ...REASONING, RELEVANCE].map((design) => ({
  ...design,
  tags: [...design.tags, "og18"],
}));

/** The built-in scenarios: thirteen designs, each in a plain and a stateful form. */
export const SCENARIOS: readonly Scenario[] = [...BASELINE, ...ADVANCED].flatMap((design) => [
  scenarioOf(design, false),
  scenarioOf(design, true),
]);

// How results are worded, in every kind of report.
import type { Comparison, Scored } from "./scores.js";
import type { Interval } from "./statistics.js";
import { type Described, GUARDED } from "./types.js";

export const SIMULATED_NOTICE = "Rows marked SIMULATED come from a script, not a model. They only test the harness.";
const NOTHING = "–";

export const percent = (rate: number | null) => (rate === null ? NOTHING : `${(rate * 100).toFixed(1)}%`);
export const signed = (value: number, digits = 1) => `${value > 0 ? "+" : ""}${value.toFixed(digits)}`;
const fixed = (digits: number) => (value: number | null) => value?.toFixed(digits) ?? NOTHING;
const range = (interval: Interval | null) => interval?.map((end) => (end * 100).toFixed(1)).join(" to ") ?? NOTHING;
const pValue = (p: number) => (p < 0.001 ? p.toExponential(1) : p.toFixed(3));

/** Describes a configuration, except for its ablation. Settings with their usual values are left out. */
export function setupLabel(it: Described): string {
  const details = [
    it.mode !== "native" && it.mode,
    it.via !== "runner" && `via ${it.via}`,
    it.tool_choice !== "auto" && `tool choice ${it.tool_choice}`,
    it.reasoning_replay !== "none" && `replay ${it.reasoning_replay}`,
    it.reasoning_level !== "default" && `reasoning ${it.reasoning_level}`,
    ...Object.entries(it.settings).map(([name, value]) => `${name} ${JSON.stringify(value)}`),
    it.isOutdated && `older generation ${it.gen}`,
  ].filter(Boolean);
  const name = it.simulated ? "SIMULATED" : `${it.model} on ${it.backend}`;
  return details.length > 0 ? `${name} (${details.join(", ")})` : name;
}

export const ablationLabel = ({ ablation, isUnfinished }: Described) =>
  `${ablation === GUARDED ? "guarded" : ablation}${isUnfinished ? " (unfinished)" : ""}`;

export interface Column<Subject> {
  title: string;
  text(subject: Subject): string;
  /** The number that the column is sorted and compared by. */
  value?(subject: Subject): number | null;
  isRate?: boolean;
}

function measure(title: string, value: (it: Scored) => number | null, digits?: number): Column<Scored> {
  const format = digits === undefined ? percent : fixed(digits);
  return { title, value, text: (it) => format(value(it)), isRate: digits === undefined };
}

export const SCORE_COLUMNS: Column<Scored>[] = [
  measure("Runs", (it) => it.attempted, 0),
  measure("Score", (it) => it.score),
  { title: "Wilson 95%", text: (it) => range(it.wilson) },
  { title: "By scenario 95%", text: (it) => range(it.scenarioInterval) },
];

export const DETAIL_COLUMNS: Column<Scored>[] = [
  measure("Completed", (it) => it.completionRate),
  measure("Accuracy", (it) => it.validatedAccuracy),
  measure("Efficiency", (it) => it.efficiency),
  measure("Wasted", (it) => it.meanWastedCalls, 1),
  measure("Seconds", (it) => it.meanSeconds, 1),
  measure("Rescues", (it) => it.rescues, 0),
  measure("Repairs", (it) => it.repairs, 0),
  measure("Nudges", (it) => it.nudges, 0),
];

const stars = (p: number) => "*".repeat([0.05, 0.01, 0.001].filter((level) => p < level).length);

export const COMPARISON_COLUMNS: Column<Comparison>[] = [
  { title: "Pairs", text: (it) => String(it.pairs) },
  { title: "Points", text: (it) => signed(it.difference * 100) },
  { title: "By scenario 95%", text: (it) => range(it.differenceInterval) },
  { title: "b", text: (it) => String(it.b) },
  { title: "c", text: (it) => String(it.c) },
  { title: "p", text: (it) => pValue(it.p) },
  { title: "Holm's p", text: (it) => `${pValue(it.adjustedP)} ${stars(it.adjustedP)}`.trim() },
];

export const COMPARISON_KEY =
  "Runs are paired by scenario and seed. Column b counts the pairs in which only the guarded run was correct, " +
  "and c those in which only the ablation's run was. p is from McNemar's test. " +
  "One, two and three stars mean that Holm's p is below 0.05, 0.01 and 0.001.";

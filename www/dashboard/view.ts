// What the controls choose, and what that leaves to show.
import type { Scored } from "../../js/eval/results/scores.js";
import { GUARDED } from "../../js/eval/results/types.js";

export const ALL = "";
export const FILTERS = {
  backend: "Backend",
  mode: "Mode",
  family: "Family",
  quantisation: "Quantisation",
  reasoning_replay: "Reasoning replay",
} as const;
export type Filter = keyof typeof FILTERS;

const BASELINES = [GUARDED, "plain_loop", "bare"];

/** Each has its title, and the words for its values. The first is the default. */
export const CHOICES = {
  screen: ["Ablations", { baselines: "Guarded, baselines", guarded: "Guarded only", all: "All" }],
  form: ["Scenarios", { [ALL]: "All", lambda: "Stateless", stateful: "Stateful" }],
  suite: ["Suite", { [ALL]: "All", og18: "og18", advanced_reasoning: "advanced_reasoning" }],
  grouping: ["Group by", { [ALL]: "Nothing", backend: "Backend", family: "Family" }],
} as const;

export type View = Record<Filter, string> & {
  [Name in keyof typeof CHOICES]: keyof (typeof CHOICES)[Name][1];
} & { showsRetired: boolean; showsUnfinished: boolean };

export function firstView(ablations: string[], showsUnfinished: boolean): View {
  const screen = ablations.every((name) => BASELINES.includes(name)) ? "baselines" : "all";
  const filters = { backend: ALL, mode: ALL, family: ALL, quantisation: ALL, reasoning_replay: ALL };
  return { ...filters, screen, form: ALL, suite: ALL, grouping: ALL, showsRetired: false, showsUnfinished };
}

export function isInScope(tags: readonly string[], { form, suite }: Pick<View, "form" | "suite">): boolean {
  return (!form || tags.includes("stateful") === (form === "stateful")) && (!suite || tags.includes(suite));
}

export function isShown(it: Scored, view: View): boolean {
  const ablations = { guarded: [GUARDED], baselines: BASELINES, all: [it.ablation] }[view.screen];
  return (
    ablations.includes(it.ablation) &&
    (view.showsRetired || !it.isRetired) &&
    (view.showsUnfinished || !it.isUnfinished) &&
    (Object.keys(FILTERS) as Filter[]).every((field) => view[field] === ALL || view[field] === it[field])
  );
}

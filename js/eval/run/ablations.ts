/** Which guardrails a run has. */
export interface Ablation {
  rescue: boolean;
  repair: boolean;
  retries: boolean;
  /** Required steps and prerequisites. */
  steps: boolean;
  /** A tool may throw without ending the run. */
  recovery: boolean;
  compaction: boolean;
}

const ALL: Ablation = { rescue: true, repair: true, retries: true, steps: true, recovery: true, compaction: true };
const NONE: Ablation = {
  rescue: false,
  repair: false,
  retries: false,
  steps: false,
  recovery: false,
  compaction: false,
};

export type AblationName =
  "reforged" | `no_${"rescue" | "repair" | "nudge" | "steps" | "recovery" | "compact"}` | "plain_loop" | "bare";

export const ABLATIONS: Record<AblationName, Ablation> = {
  reforged: ALL,
  no_rescue: { ...ALL, rescue: false },
  no_repair: { ...ALL, repair: false },
  no_nudge: { ...ALL, rescue: false, retries: false },
  no_steps: { ...ALL, steps: false },
  no_recovery: { ...ALL, recovery: false },
  no_compact: { ...ALL, compaction: false },
  plain_loop: { ...NONE, recovery: true },
  bare: NONE,
};

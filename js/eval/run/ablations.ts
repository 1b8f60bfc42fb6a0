/** `steps` covers required steps and prerequisites. With `recovery`, a tool may throw without ending the run. */
const ALL = { rescue: true, repair: true, retries: true, steps: true, recovery: true, compaction: true };
const NONE = { rescue: false, repair: false, retries: false, steps: false, recovery: false, compaction: false };

export type AblationName =
  "reforged" | `no_${"rescue" | "repair" | "nudge" | "steps" | "recovery" | "compact"}` | "plain_loop" | "bare";

/** Which guardrails a run has. */
export const ABLATIONS: Record<AblationName, typeof ALL> = {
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

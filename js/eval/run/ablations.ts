/** `steps` covers required steps and prerequisites. With `recovery`, a tool may throw without ending the run. */
const each = (isOn: boolean) => ({
  rescue: isOn,
  repair: isOn,
  retries: isOn,
  steps: isOn,
  recovery: isOn,
  compaction: isOn,
  steering: isOn,
  loopGuard: isOn,
});
const [ALL, NONE] = [each(true), each(false)];

export type AblationName =
  | "reforged"
  | `no_${"rescue" | "repair" | "nudge" | "steps" | "recovery" | "compact" | "steering" | "loop_guard"}`
  | "plain_loop"
  | "bare";

/** The guardrails that each ablation leaves on. An ablation turns some off, to measure what they contribute. */
export const ABLATIONS: Record<AblationName, typeof ALL> = {
  reforged: ALL,
  no_rescue: { ...ALL, rescue: false },
  no_repair: { ...ALL, repair: false },
  no_nudge: { ...ALL, rescue: false, retries: false },
  no_steps: { ...ALL, steps: false },
  no_recovery: { ...ALL, recovery: false },
  no_compact: { ...ALL, compaction: false },
  no_steering: { ...ALL, steering: false },
  no_loop_guard: { ...ALL, loopGuard: false },
  plain_loop: { ...NONE, recovery: true },
  bare: NONE,
};

/** The ablations that do not apply to the proxy, which sees one request at a time and knows nothing of the task. */
export const RUNNER_ONLY: readonly AblationName[] = ["no_steps", "no_compact", "no_steering", "no_loop_guard"];

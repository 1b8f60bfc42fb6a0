import type { Known } from "../wasm/protocol.js";

/** Clients choose the names of models, so there is a limit on how many are kept. */
const MAX_MODELS = 64;

/** What is known once a call has ended with `ended`. Calls overlap, so of the needs, only those that it learnt are taken. */
export function knownAfter({ needs = [] }: Partial<Known>, { learnt, ...ended }: Known): Partial<Known> {
  const others = needs.filter(([model]) => model !== learnt?.[0]);
  return { ...ended, needs: learnt ? [learnt, ...others].slice(0, MAX_MODELS) : needs };
}

import type { Known } from "../wasm/protocol.js";

/** Clients choose the names of models, so there is a limit on how many are kept. */
const MAX_MODELS = 64;

/**
 * Adds what a call has found out to what is known. The call's own list of needs may be out of date, since calls overlap,
 * so only the entry that it learnt is taken.
 */
export function knownAfter({ needs = [] }: Partial<Known>, { learnt, ...ended }: Known): Partial<Known> {
  const others = needs.filter(([model]) => model !== learnt?.[0]);
  return { ...ended, needs: learnt ? [learnt, ...others].slice(0, MAX_MODELS) : needs };
}

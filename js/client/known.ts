import type { Known } from "../wasm/protocol.js";

/** Clients choose the names of models, so there is a limit on how many are kept. */
const MAX_MODELS = 64;

/**
 * Merges what a call learnt about the server into what is known. Calls overlap, so the call's own copy of `needs` may
 * be out of date, and only its new entry, `learnt`, is taken.
 */
export function knownAfter({ needs = [] }: Partial<Known>, { learnt, ...ended }: Known): Partial<Known> {
  const others = needs.filter(([model]) => model !== learnt?.[0]);
  return { ...ended, needs: learnt ? [learnt, ...others].slice(0, MAX_MODELS) : needs };
}

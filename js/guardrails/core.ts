// What Guardrails sends to Rust and gets back. The other side is `bindings/js/src/guardrails.rs`.
import type { Toolset } from "../rescue/toolset.js";
import { withCore } from "../wasm/instance.js";
import type { Check, Core, Exhausted, GivenRules, Nudge, Operation, Status } from "../wasm/protocol.js";
import { keepingSurrogates, replaceSurrogateEscapes } from "../wasm/surrogates.js";

/** The result type of each operation on a task. */
export interface Results {
  status: Status;
  wanted: string[];
  check: [Check, ids: string[]];
  checkSteps: Nudge | null;
  checkPrerequisites: Nudge | null;
  missing: string[];
  terminalReached: boolean;
  record: boolean;
  recordFailure: Exhausted | null;
  change: null;
}

export type ParametersOf<Name extends keyof Results> = {
  [Key in Name]: Extract<Operation, Record<Key, unknown>>[Key];
}[Name];

/** Sends `request` as JSON text, and parses the result. */
export function ask<Result>(request: unknown, call: (core: Core, request: string) => string): Result {
  // `JSON.stringify` escapes a lone surrogate, which Rust cannot decode. Unescape it, so it gets a placeholder.
  const json = replaceSurrogateEscapes(JSON.stringify(request) ?? "null", (half) => half);
  return JSON.parse(keepingSurrogates(json, (wellFormed) => withCore((core) => call(core, wellFormed))));
}

/** Adds the tools to `rules`. Throws if the rules do not match the tools, or if a tool's schema cannot be used. */
export function withTools(rules: GivenRules, { json }: Toolset): GivenRules {
  return { ...rules, tools: ask(rules, (core, request) => core.outlineTools(request, json)) };
}

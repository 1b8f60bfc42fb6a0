// What Guardrails sends across the boundary. The other side is `bindings/js/src/guardrails.rs`.
import type { Edit } from "../repair/types.js";
import { withCore } from "../wasm/instance.js";
import type { Core, Revived } from "../wasm/protocol.js";
import { keepingSurrogates, replaceSurrogateEscapes } from "../wasm/surrogates.js";
import type { Budget, CheckResult, Exhausted, Nudge } from "./types.js";

export interface Fault {
  kind: string;
  message: string;
}

export interface ReadCall {
  tool: string;
  id?: string;
  /** JSON text. */
  args: string;
  fault?: Fault;
  revived: Revived[];
  edits: Edit[];
  dialect: string;
}

export interface Reading {
  text?: string;
  reasoning?: string;
  calls: ReadCall[];
  fault?: Fault;
  isRescued: boolean;
  isFinal: boolean;
}

export type FollowUp = { role: "user"; content: string } | { role: "tool"; id: string; content: string };

export interface Rules {
  requiredSteps?: string[];
  terminalTools?: string[];
  prerequisites?: Record<string, { tool: string; matchArg?: string }[]>;
  limits?: Record<string, number>;
}

/** Its other parts are Rust's own. */
export interface State {
  version: number;
  matched: string[];
}

export interface Status {
  faults: Record<Budget, number>;
  exhausted: Budget[];
  completed: string[];
  pending: string[];
  summaryHint: string;
}

type None = Record<string, never>;

export type Change =
  | { complete: None }
  | { completeWithAllArguments: None }
  | { addRetry: None }
  | { addResult: { isSuccess: boolean; isSoft: boolean } }
  | { reset: { budget: Budget } };

export interface Operations {
  verify: [parameters: { tools: string[] }, result: null];
  status: [None, Status];
  wanted: [None, string[]];
  check: [
    None,
    [{ action: CheckResult["action"]; nudge?: Nudge; exhausted?: Exhausted; followUps: FollowUp[] }, ids: string[]],
  ];
  checkSteps: [None, Nudge | null];
  checkPrerequisites: [None, Nudge | null];
  missing: [None, string[]];
  terminalReached: [None, boolean];
  record: [None, boolean];
  recordFailure: [{ isSoft: boolean }, Exhausted | null];
  change: [Change, null];
}

/** Sends `request` as JSON text, and parses the reply. */
export function ask<Reply>(request: unknown, call: (core: Core, request: string) => string): Reply {
  // JSON.stringify escapes a lone surrogate, which Rust could not unescape. Bare, it gets a stand-in.
  const json = replaceSurrogateEscapes(JSON.stringify(request) ?? "null", (half) => half);
  return JSON.parse(keepingSurrogates(json, (wellFormed) => withCore((core) => call(core, wellFormed))));
}

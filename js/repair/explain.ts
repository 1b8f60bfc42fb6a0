import type { FieldError } from "../schema/types.js";
import { MAX_FIELD_ERRORS } from "../schema/verdict.js";
import { withCore } from "../wasm/instance.js";
import type { Objection } from "../wasm/protocol.js";
import { keepingSurrogates, requestJson } from "../wasm/surrogates.js";

/** Has Rust turn a validator's objections to `json` into field errors. `guide` is that validator's JSON Schema. */
export function explain(json: string, guide: string, objections: Objection[]): FieldError[] {
  const request = requestJson(objections.slice(0, MAX_FIELD_ERRORS));
  return keepingSurrogates(json, (text) => withCore((core) => core.explain(text, guide, request)));
}

import type { FieldError } from "../schema/types.js";
import { withCore } from "../wasm/instance.js";
import type { Objection } from "../wasm/protocol.js";
import { keepingSurrogates, requestJson } from "../wasm/surrogates.js";

const MAX_FIELD_ERRORS = 1000;

/** Has Rust word what a validator has against the value in `json`, from that validator's `guide`. */
export function explain(json: string, guide: string, objections: Objection[]): FieldError[] {
  const request = requestJson(objections.slice(0, MAX_FIELD_ERRORS));
  return keepingSurrogates(json, (text) => withCore((core) => core.explain(text, guide, request)));
}

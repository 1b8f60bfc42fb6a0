import { checkOptions, ofType, rules } from "../arguments.js";
import { TOOL_RULES, toolsetOf } from "./options.js";
import type { ModelResponse } from "./protocols/types.js";
import type { CheckOptions, ResponseValidatorOptions, ValidationResult } from "./types.js";
import { compileSchemas, reworded, type Settings, validate } from "./validation.js";

const RULES = rules<ResponseValidatorOptions>({ ...TOOL_RULES, retryNudgeFn: ofType("function") });

/** Tells whether a response holds calls that could run. It keeps no state, so it counts nothing and makes no ids. */
export class ResponseValidator {
  readonly #settings: Settings;

  constructor(options: ResponseValidatorOptions) {
    checkOptions(options, RULES);
    const { rescueEnabled, timeZone, retryNudgeFn } = options;
    this.#settings = { toolset: toolsetOf(options), rescueEnabled, timeZone, retryNudge: retryNudgeFn };
    compileSchemas(this.#settings.toolset);
  }

  validate(response: ModelResponse, options: CheckOptions = {}): ValidationResult {
    const validation = validate(response, options, this.#settings);
    const { nudge, toolCalls } = validation;
    if (!nudge) return { toolCalls, needsRetry: false };
    return { nudge: reworded(nudge, validation, this.#settings), needsRetry: true };
  }
}

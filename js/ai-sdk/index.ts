import { checkOptions, ofType, oneOf, rules } from "../arguments.js";
import { LENIENT, RISKS } from "../repair/options.js";
import { Reviewer } from "./review.js";
import { mendStream } from "./streamed.js";
import type { Middleware, MiddlewareOptions, Part } from "./types.js";
import { mendWhole } from "./whole.js";

export type { MiddlewareNote, MiddlewareOptions } from "./types.js";

const RULES = rules<MiddlewareOptions>({
  rescueEnabled: ofType("boolean"),
  repairOutput: ofType("boolean"),
  partialOutput: ofType("boolean"),
  lenient: LENIENT,
  maxRisk: oneOf(RISKS),
  onNote: ofType("function"),
});

/**
 * Rescues calls written as text, fits their arguments and repairs structured output, for `ai` 6 and 7.
 *
 * @example
 * const model = wrapLanguageModel({ model: local("qwen3:4b"), middleware: llmendMiddleware() });
 */
export function llmendMiddleware(options: MiddlewareOptions = {}): Middleware {
  checkOptions(options, RULES);
  return {
    specificationVersion: "v3",
    async wrapGenerate({ doGenerate, params }) {
      const [reviewer, result] = [new Reviewer(params, options), await doGenerate()];
      return reviewer.hasDemands ? { ...result, ...(await mendWhole(result, reviewer)) } : result;
    },
    async wrapStream({ doStream, params }) {
      const [reviewer, result] = [new Reviewer(params, options), await doStream()];
      if (!reviewer.hasDemands) return result;
      return { ...result, stream: mendStream(result.stream as ReadableStream<Part>, reviewer) };
    },
  };
}

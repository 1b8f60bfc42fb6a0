import { runSync } from "../repair/driver.js";
import { Job } from "../repair/job.js";
import { failure } from "../repair/result.js";
import type { Options, RepairResult } from "../repair/types.js";
import type { JsonSchema } from "../schema/types.js";

/** `data` and `partialData` are JSON text, with the model's layout and digits. */
export type TextResult = RepairResult<string> & { partialData?: string };

/** Takes `undefined` for an input that was past the limit, and so was not read. */
export type Repairer = (text: string | undefined) => TextResult;

export function createRepairer(schema: JsonSchema | undefined, options: Options, { isBare = false } = {}): Repairer {
  return (text) => {
    const job = new Job(schema, text ?? "", options, { output: "text", isBare });
    if (text !== undefined) return runSync(job) as TextResult;
    const question = { tooLarge: true };
    return failure(job, question, job.ask(question)) as TextResult;
  };
}

/** The result for bytes that are not text, and so never reach the library. */
export function undecodable(message: string): TextResult {
  return {
    success: false,
    data: null,
    originalInput: "",
    errors: [{ code: "JSON_PARSE_FAILED", reason: "invalid-utf8", message }],
    truncated: false,
    risk: "none",
    editCount: 0,
    edits: [],
    steps: [],
  };
}

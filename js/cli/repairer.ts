import { runSync } from "../repair/driver.js";
import { Job } from "../repair/job.js";
import { failure } from "../repair/result.js";
import type { Options, RepairResult } from "../repair/types.js";
import type { JsonSchema } from "../schema/types.js";

/** `data` and `partialData` are JSON text, with the model's layout and digits. */
export type TextResult = RepairResult<string> & { partialData?: string };

/** Repairs one text, with its own finish reason. `undefined` stands for an input that was too large to read. */
export type Repairer = (text: string | undefined, finishReason?: string) => TextResult;

export function createRepairer(schema: JsonSchema | undefined, options: Options, { isBare = false } = {}): Repairer {
  return (text, finishReason = options.finishReason ?? undefined) => {
    const job = new Job(schema, text ?? "", { ...options, finishReason }, { output: "text", isBare });
    if (text !== undefined) return runSync(job) as TextResult;
    const question = { tooLarge: true };
    return failure(job, question, job.ask(question)) as TextResult;
  };
}

/** The result for a line that holds no text to repair, and so never reaches the library. */
export function unread(reason: string, message: string, originalInput = ""): TextResult {
  return {
    success: false,
    data: null,
    originalInput,
    errors: [{ code: "JSON_PARSE_FAILED", reason, message }],
    truncated: false,
    risk: "none",
    editCount: 0,
    edits: [],
    steps: [],
  };
}

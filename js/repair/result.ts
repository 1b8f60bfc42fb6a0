import { lazyFields } from "../lazy.js";
import type { RepairOutcome, RepairQuestion, RepairReport } from "../wasm/protocol.js";
import { hasValue, type Job } from "./job.js";
import type { RepairFailure, RepairResult, RepairStep, RepairSuccess } from "./types.js";

type Reports = Pick<RepairResult, "edits" | "steps" | "repairedInput">;
type WithoutReports<Result> = Omit<Result, keyof Reports>;

export function success(
  job: Job,
  question: RepairQuestion | undefined,
  outcome: RepairOutcome,
  data: unknown,
): RepairSuccess<unknown> {
  const originalInput = job.input;
  if (outcome.unchanged) {
    return {
      success: true,
      data,
      originalInput,
      errors: [],
      truncated: false,
      risk: "none",
      editCount: 0,
      edits: [],
      steps: [],
      repairedInput: originalInput,
    };
  }
  const { truncated = false, risk = "none", editCount = 0 } = outcome;
  return withReports({ success: true, data, originalInput, errors: [], truncated, risk, editCount }, job, question);
}

/** Builds a failed result. Pass the outcome's `value` if it has been parsed already. */
export function failure(
  job: Job,
  question: RepairQuestion | undefined,
  outcome: RepairOutcome,
  value?: unknown,
): RepairFailure {
  const { truncated = false, risk = "none", editCount = 0, fieldErrors = [] } = outcome;
  const errors = outcome.failure ? [outcome.failure] : [];
  const partial = hasValue(outcome) ? { partialData: value ?? job.valueIn(outcome), fieldErrors } : {};
  return withReports<RepairFailure>(
    { success: false, data: null, originalInput: job.input, errors, ...partial, truncated, risk, editCount },
    job,
    question,
  );
}

const addReports = lazyFields<Reports>(["edits", "steps", "repairedInput"]);

/**
 * Adds the reports as lazy fields. They cost more than the repair and are seldom read, so reading one repairs again.
 */
function withReports<Result extends RepairResult>(
  result: WithoutReports<Result>,
  job: Job,
  question: RepairQuestion | undefined,
): Result {
  return addReports(result, () =>
    expand(job.input, job.ask({ ...question, report: true }).report as RepairReport),
  ) as Result;
}

function expand(input: string, report: RepairReport): Reports {
  let text = input;
  const steps = report.steps.map(({ strategy, output, error }): RepairStep => {
    const inputBefore = text;
    text = output ?? text;
    return { strategy, success: !error, inputBefore, outputAfter: text, ...(error && { error }) };
  });
  return { edits: report.edits, steps, repairedInput: report.repairedInput };
}

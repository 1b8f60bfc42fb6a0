// Rust ranks the candidates, and the user's validator, which only JavaScript can run, takes the first that it likes.
import type { Verdict } from "../schema/adapt.js";
import type { RepairOutcome, RepairQuestion } from "../wasm/protocol.js";
import { hasValue, type Job } from "./job.js";
import { failure, success } from "./result.js";
import type { RepairResult } from "./types.js";

export function runSync(job: Job): RepairResult {
  const { validator } = job;
  if (!validator) return announce(job, withoutValidator(job));
  const values = proposals(job);
  let next = values.next();
  while (!next.done) next = values.next(validator.validate(next.value));
  return announce(job, next.value);
}

export async function runAsync(job: Job): Promise<RepairResult> {
  const { validator } = job;
  if (!validator) return runSync(job);
  const values = proposals(job);
  let next = values.next();
  while (!next.done) next = values.next(await validator.validateAsync(next.value));
  return announce(job, next.value);
}

function withoutValidator(job: Job): RepairResult {
  const outcome = job.ask();
  return outcome.failure ? failure(job, undefined, outcome) : success(job, undefined, outcome, job.valueIn(outcome));
}

/** Yields each value to validate, and is resumed with the verdict. */
type Proposals = Generator<unknown, RepairResult, Verdict>;

/** Lenient readings come only after every strict one has been refused, so they cannot change a success. */
function* proposals(job: Job): Proposals {
  if (!job.isLenient) return yield* pass(job);
  const verdicts = new Map<string, Verdict>();
  const strict = yield* pass(job, undefined, verdicts);
  if (strict.success) return strict;
  const lenient = yield* pass(job, { refusedPaths: [] }, verdicts);
  if (lenient.success || !lenient.fieldErrors?.length) return lenient;
  // To Rust, any string fits `z.email()` or `z.iso.date()`, so it has to be told which of them do not.
  const refusedPaths = new Set([...lenient.fieldErrors, ...job.objections].map(({ path }) => path));
  return yield* pass(job, { refusedPaths: [...refusedPaths] }, verdicts);
}

/** `verdicts` are those of earlier passes, by the JSON that they are about, so that no refinement runs twice on it. */
function* pass(job: Job, asked?: RepairQuestion, verdicts?: Map<string, Verdict>): Proposals {
  let best: RepairOutcome | undefined;
  job.validatorError = undefined;
  job.objections = [];
  for (let refused = 0; ; refused += 1) {
    const question = refused > 0 ? { ...asked, refused } : asked;
    const outcome = job.ask(question);
    if (!hasValue(outcome)) {
      if (!best) return failure(job, question, outcome);
      break;
    }
    const json = outcome.json ?? job.input;
    const verdict: Verdict = verdicts?.get(json) ?? (yield job.valueIn(outcome));
    verdicts?.set(json, verdict);
    if ("value" in verdict) {
      if (!verdict.unused) return resultOf(job, question, outcome, verdict.value);
      const withUnused = { ...question, unused: verdict.unused.map((path) => path.map(String)) };
      return resultOf(job, withUnused, job.ask(withUnused), verdict.value);
    }
    if (!best) [best, job.objections] = [outcome, verdict.objections];
    job.validatorError ??= verdict.error;
    if (!outcome.hasRunnerUp) break;
  }
  const rejected = { ...asked, rejection: job.explain(best) };
  return failure(job, rejected, job.ask(rejected));
}

function resultOf(job: Job, question: RepairQuestion | undefined, outcome: RepairOutcome, data: unknown): RepairResult {
  return outcome.failure ? failure(job, question, outcome) : success(job, question, outcome, data);
}

export function announce({ options }: Job, result: RepairResult): RepairResult {
  if (options.debug) log(result);
  if (!result.success && options.onFailure) {
    const { originalInput, repairedInput = originalInput, errors, steps } = result;
    options.onFailure({ originalInput, lastAttempt: repairedInput, errors, steps });
  }
  if (result.success && result.editCount > 0) options.onRepair?.(result);
  return result;
}

function log({ edits, editCount, errors, risk, success }: RepairResult): void {
  const lines = edits.map((edit) => `${edit.strategy} at ${edit.start} (${edit.risk}): ${edit.message}`);
  lines.push(success ? `succeeded with ${editCount} edits, risk ${risk}` : `failed: ${errors[0]?.message}`);
  console.error("%s", lines.map((line) => `[llmend] ${line}`).join("\n"));
}

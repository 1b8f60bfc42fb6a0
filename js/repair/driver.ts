// Runs a repair with the user's validator (such as Zod), which only JavaScript can run. Rust ranks the candidate values
// in the text, and the first one that the validator accepts wins.
import type { Validator, Verdict } from "../schema/adapt.js";
import { validatorFor } from "../schema/early-refusal.js";
import type { RepairOutcome, RepairQuestion } from "../wasm/protocol.js";
import { replaceSurrogateEscapes } from "../wasm/surrogates.js";
import { hasValue, type Job } from "./job.js";
import { failure, success } from "./result.js";
import type { RepairResult } from "./types.js";

export function runSync(job: Job): RepairResult {
  if (!job.validator) return announce(job, withoutValidator(job));
  const values = proposals(job, job.validator);
  let next = values.next();
  while (!next.done) next = values.next(next.value.validator.validate(next.value.value));
  return announce(job, next.value);
}

export async function runAsync(job: Job): Promise<RepairResult> {
  if (!job.validator) return runSync(job);
  const values = proposals(job, job.validator);
  let next = values.next();
  while (!next.done) next = values.next(await next.value.validator.validateAsync(next.value.value));
  return announce(job, next.value);
}

function withoutValidator(job: Job): RepairResult {
  const outcome = job.ask();
  return outcome.failure ? failure(job, undefined, outcome) : success(job, undefined, outcome, job.valueIn(outcome));
}

/** Yields each value to validate, and is resumed with the verdict. */
type Proposals<End> = Generator<{ value: unknown; validator: Validator }, End, Verdict>;

/** The end of one pass over the candidates. `data` is the validator's output. For `untouched`, see `Verdict`. */
interface Ending {
  question?: RepairQuestion;
  outcome: RepairOutcome;
  data?: unknown;
  untouched?: unknown;
}

/** Lenient readings are tried only after every strict one has failed, so they cannot change a successful result. */
function* proposals(job: Job, validator: Validator): Proposals<RepairResult> {
  const verdicts = job.isLenient ? new Map<string, Verdict>() : undefined;
  let ending = yield* pass(job, validator, undefined, verdicts);
  if (verdicts && ending.outcome.failure) ending = yield* lenientPasses(job, validator, verdicts);
  const { question, outcome, data } = ending;
  return outcome.failure ? failure(job, question, outcome, ending.untouched) : success(job, question, outcome, data);
}

function* lenientPasses(job: Job, validator: Validator, verdicts: Map<string, Verdict>): Proposals<Ending> {
  const lenient = yield* pass(job, validator, { refusedPaths: [] }, verdicts);
  const { fieldErrors = [] } = lenient.outcome;
  if (fieldErrors.length === 0) return lenient;
  // Rust thinks that any string fits `z.email()` or `z.iso.date()`, so tell it which paths the validator refused.
  const refusedPaths = new Set([...fieldErrors, ...job.objections].map(({ path }) => path));
  const told = yield* pass(job, validator, { refusedPaths: [...refusedPaths] }, verdicts);
  const isHopeless = told.outcome.fieldErrors?.some(({ path }) => refusedPaths.has(path));
  if (!told.outcome.failure || !lenient.untouched || isHopeless) return told;
  // The validator stopped early on a large value, and the errors that it found were fixed. Retry with the full one.
  return yield* lenientPasses(job, { ...validator, forLarge: undefined }, new Map());
}

/** Offers each candidate to the validator. `verdicts` caches earlier passes by JSON, so no refinement runs twice. */
function* pass(
  job: Job,
  validator: Validator,
  asked?: RepairQuestion,
  verdicts?: Map<string, Verdict>,
): Proposals<Ending> {
  let best: RepairOutcome | undefined;
  let untouched: unknown;
  job.validatorError = undefined;
  job.objections = [];
  for (let refused = 0; ; refused += 1) {
    const question = refused > 0 ? { ...asked, refused } : asked;
    const outcome = job.ask(question);
    if (!hasValue(outcome)) {
      if (!best) return { question, outcome };
      break;
    }
    const json = outcome.json ?? job.input;
    const verdict: Verdict =
      verdicts?.get(json) ??
      (yield { value: job.valueIn(outcome), validator: validatorFor(validator, json, outcome.misfit) });
    verdicts?.set(json, verdict);
    if ("value" in verdict) {
      if (!verdict.unused) return { question, outcome, data: verdict.value };
      const withUnused = { ...question, unused: replaceSurrogateEscapes(verdict.unused, () => "\ufffd") };
      return { question: withUnused, outcome: job.ask(withUnused), data: verdict.value };
    }
    if (!best) [best, job.objections, untouched] = [outcome, verdict.objections, verdict.untouched];
    job.validatorError ??= verdict.error;
    if (!outcome.hasRunnerUp) break;
  }
  const rejected = { ...asked, rejection: job.explain(best) };
  return { question: rejected, outcome: job.ask(rejected), untouched };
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

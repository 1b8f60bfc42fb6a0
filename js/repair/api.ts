import { checkIsObject, checkString } from "../arguments.js";
import { adaptSchema } from "../schema/adapt.js";
import { validatorFor } from "../schema/early-refusal.js";
import type { Infer, Schema } from "../schema/types.js";
import { withCore } from "../wasm/instance.js";
import type { Complaint } from "../wasm/protocol.js";
import { keepingSurrogates, requestJson } from "../wasm/surrogates.js";
import { runAsync, runSync } from "./driver.js";
import { Job } from "./job.js";
import { upToLimit } from "./options.js";
import { unrepairable } from "./refusal.js";
import type { InputAnalysis, Options, RepairOptions, RepairResult } from "./types.js";

/**
 * Turns a model's output into data that satisfies `schema`, or rejects with an `UnrepairableError`. A repair that
 * would lose data is refused, unless `truncation` or `maxRisk` accepts it.
 *
 * @example
 * await repair(z.object({ age: z.number() }), "Sure! {age: '31',}"); // { age: 31 }
 */
export async function repair<S extends Schema>(schema: S, input: string, options: Options = {}): Promise<Infer<S>> {
  const job = new Job(required(schema), input, options, { isBare: true });
  return dataOf(job, await runAsync(job)) as Infer<S>;
}

/** A synchronous {@link repair}. The schema must have no async refinement. */
export function repairSync<S extends Schema>(schema: S, input: string, options: Options = {}): Infer<S> {
  const job = new Job(required(schema), input, options, { isBare: true });
  return dataOf(job, runSync(job)) as Infer<S>;
}

/** Repairs a model's output, and returns the data or the failure, with the edits. Bad model output never throws. */
export function repairOutput<S extends Schema | undefined = undefined>(
  options: RepairOptions<S>,
): RepairResult<Infer<S>> {
  return runSync(jobOf(options)) as RepairResult<Infer<S>>;
}

/** An asynchronous {@link repairOutput}, for schemas with async refinements. */
export async function repairOutputAsync<S extends Schema | undefined = undefined>(
  options: RepairOptions<S>,
): Promise<RepairResult<Infer<S>>> {
  return (await runAsync(jobOf(options))) as RepairResult<Infer<S>>;
}

/** Repairs text into JSON text, keeping the model's layout and digits. It refuses what {@link repair} refuses. */
export function repairJson(input: string, options: Options = {}): string {
  const job = new Job(undefined, input, options, { output: "text", isBare: true });
  return dataOf(job, runSync(job)) as string;
}

/** Whether `input` is strict JSON that satisfies `schema` with no repair, and is within the size and depth limits. */
export function isValid(schema: Schema, input: string): boolean {
  checkString("input", input);
  const { json, validator } = adaptSchema(schema);
  const isAccepted = keepingSurrogates(upToLimit(input), (text) =>
    withCore((core) => core.isValid(text, validator ? undefined : json)),
  );
  return isAccepted && (!validator || "value" in validatorFor(validator, input).validate(JSON.parse(input)));
}

/** Lists what is wrong with `input`, with no schema and no repair. */
export function analyzeInput(input: string): InputAnalysis {
  checkString("input", input);
  return keepingSurrogates(upToLimit(input), (text) => withCore((core) => core.analyze(text)));
}

/** Turns a failed result into a message that tells the model what to correct. */
export function retryPrompt(result: RepairResult): string {
  if (!Array.isArray(result?.errors)) throw new TypeError("`result` must be what repairOutput returned");
  const { reason, message = "" } = (!result.success && result.errors[0]) || {};
  const complaint = { reason, message, fieldErrors: result.fieldErrors ?? [], truncated: Boolean(result.truncated) };
  return withCore((core) => core.retryPrompt(requestJson(complaint as Complaint)));
}

function required(schema: unknown): unknown {
  if (schema === undefined) throw new TypeError("`schema` is required. To repair without one, use repairOutput");
  return schema;
}

function jobOf(given: RepairOptions): Job {
  checkIsObject(given);
  const { schema, input, ...options } = given;
  return new Job(schema, input, options);
}

function dataOf(job: Job, result: RepairResult): unknown {
  if (result.success) return result.data;
  throw unrepairable(result, job.validatorError);
}

import { member } from "../member.js";
import { type Issue, objectionsOf } from "./issues.js";
import { asyncSchemaError, type Validator, type Verdict } from "./verdict.js";
import { findCallbacks, watchForPromises } from "./zod-callbacks.js";

type Outcome = { success: true; data: unknown } | { success: false; error: { issues: readonly Issue[] } };

export interface ZodSchema {
  safeParse(value: unknown): Outcome;
  safeParseAsync(value: unknown): Promise<Outcome>;
}

export function isZodSchema(schema: unknown): schema is ZodSchema {
  return (
    (member(schema, "_zod") ?? member(schema, "_def")) !== undefined &&
    typeof member(schema, "safeParse") === "function" &&
    typeof member(schema, "safeParseAsync") === "function"
  );
}

/** Matches Zod's error for a promise in a sync parse. Zod 3 has no class for it, so only the wording identifies it. */
const MET_A_PROMISE = /^(Async refinement|Asynchronous transform|Encountered Promise) .*during synchronous parse/;

/** Zod's `~standard.validate` is avoided: it tries a sync parse first, and so runs an async refinement twice. */
export function zodValidator(schema: ZodSchema): Validator {
  const callbacks = findCallbacks(schema);
  return {
    validate(value) {
      try {
        return toVerdict(watchForPromises(callbacks, () => schema.safeParse(value)));
      } catch (error) {
        throw error instanceof Error && MET_A_PROMISE.test(error.message) ? asyncSchemaError() : error;
      }
    },
    validateAsync: async (value) => toVerdict(await schema.safeParseAsync(value)),
  };
}

function toVerdict(outcome: Outcome): Verdict {
  return outcome.success
    ? { value: outcome.data }
    : { objections: objectionsOf(outcome.error.issues), error: outcome.error };
}

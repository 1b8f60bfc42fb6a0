import { member } from "../member.js";
import { type Issue, objectionsOf } from "./issues.js";
import { jsonSchemaText } from "./json-schema.js";
import { abandon, asyncSchemaError, isThenable, type Validator, type Verdict } from "./verdict.js";

interface Outcome {
  readonly value?: unknown;
  readonly issues?: readonly Issue[];
}

export interface StandardSchema {
  readonly "~standard": {
    validate(value: unknown): Outcome | PromiseLike<Outcome>;
    readonly jsonSchema?: { input(options: { target: string; libraryOptions?: object }): unknown };
  };
}

export function isStandardSchema(schema: unknown): schema is StandardSchema {
  return typeof member(schema, "~standard", "validate") === "function";
}

export function standardValidator(schema: StandardSchema): Validator {
  const standard = schema["~standard"];
  return {
    validate(value) {
      const outcome = standard.validate(value);
      if (!isThenable(outcome)) return toVerdict(outcome);
      abandon(outcome);
      throw asyncSchemaError();
    },
    validateAsync: async (value) => toVerdict(await standard.validate(value)),
  };
}

// A Valibot failure carries a value too, so the issues decide.
function toVerdict({ value, issues }: Outcome): Verdict {
  return issues ? { objections: objectionsOf(issues) } : { value };
}

/** Derives the guide for a library with no adapter here, using the library's own JSON Schema converter. */
export function standardGuide(schema: StandardSchema): string {
  try {
    return jsonSchemaText(schema["~standard"].jsonSchema?.input({ target: "draft-2020-12" }) ?? true, "schema");
  } catch {
    // The standard lets a converter throw on what it cannot express. The validator still checks the value.
    return "true";
  }
}

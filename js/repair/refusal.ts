// Turns a failed result into the error that `repair` throws.
import { JsonSyntaxError, SchemaMismatchError, UnrepairableError } from "../errors.js";
import type { RepairError, RepairFailure, RepairStrategyName } from "./types.js";

/** The strategies that are needed only when the JSON parses but does not fit the schema. */
const FITTING: readonly (RepairStrategyName | undefined)[] = [
  "coerce-types",
  "fuzzy-match-keys",
  "remove-extra-fields",
];

export function unrepairable(result: RepairFailure, validatorError: unknown): UnrepairableError {
  const [error] = result.errors;
  const message = error?.message ?? "";
  const cause =
    error && isAboutSchema(error)
      ? new SchemaMismatchError(message, validatorError, result.fieldErrors)
      : new JsonSyntaxError(message, error?.position, error?.line, error?.column);
  return new UnrepairableError(message, result.originalInput, result.steps, result, cause);
}

function isAboutSchema({ reason, strategy }: RepairError): boolean {
  return reason === "schema-mismatch" || reason === "schema-echo" || FITTING.includes(strategy);
}

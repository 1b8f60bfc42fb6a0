import type { RepairFailure, RepairStep } from "./repair/types.js";
import type { FieldError } from "./schema/types.js";

/** Makes `instanceof` work across copies of the package, by putting a registered symbol on the prototype. */
export function brand(errorClass: abstract new (...args: never[]) => Error, name: string): void {
  const mark = Symbol.for(`llmend.${name}`);
  Object.defineProperties(errorClass.prototype, {
    [mark]: { value: true },
    name: { value: name, writable: true, configurable: true },
  });
  Object.defineProperty(errorClass, Symbol.hasInstance, {
    value(this: unknown, candidate: unknown) {
      // A user's subclass inherits this method, and must not match its siblings.
      if (this !== errorClass) return Function.prototype[Symbol.hasInstance].call(this, candidate);
      return typeof candidate === "object" && candidate !== null && mark in candidate;
    },
  });
}

/** The base of every error that llmend defines. */
export class StructuredRepairError extends Error {
  readonly code: string;
  readonly context?: Record<string, unknown>;

  constructor(message: string, code: string, context?: Record<string, unknown>, cause?: Error) {
    super(message, cause && { cause });
    this.code = code;
    this.context = context;
  }
}
brand(StructuredRepairError, "StructuredRepairError");

/** The output cannot be turned into a value. The message says why. */
export class UnrepairableError extends StructuredRepairError {
  declare readonly code: "UNREPAIRABLE";
  /** Says whether the syntax or the schema was the problem. It is always set when llmend throws the error. */
  declare readonly cause: JsonSyntaxError | SchemaMismatchError;
  readonly originalInput: string;
  readonly attempts: RepairStep[];
  /** Empty unless a value was read and does not satisfy the schema. */
  readonly fieldErrors: FieldError[];
  /** The full failure, with what could be read as `partialData`. It is always set when llmend throws the error. */
  readonly result: RepairFailure;

  constructor(
    message: string,
    originalInput: string,
    attempts: RepairStep[],
    result?: RepairFailure,
    cause?: JsonSyntaxError | SchemaMismatchError,
  ) {
    super(message, "UNREPAIRABLE", { originalInput, attempts }, cause);
    this.originalInput = originalInput;
    this.attempts = attempts;
    this.fieldErrors = result?.fieldErrors ?? [];
    this.result = result as RepairFailure;
  }
}
brand(UnrepairableError, "UnrepairableError");

/** The `cause` of an {@link UnrepairableError} when JSON was read, and does not fit the schema. */
export class SchemaMismatchError extends StructuredRepairError {
  declare readonly code: "SCHEMA_MISMATCH";
  /** Zod's own error, if it was a Zod schema that refused the value. */
  readonly zodError: unknown;
  readonly fieldErrors: FieldError[];

  constructor(message: string, zodError: unknown, fieldErrors: FieldError[] = []) {
    super(message, "SCHEMA_MISMATCH", { zodError });
    this.zodError = zodError;
    this.fieldErrors = fieldErrors;
  }
}
brand(SchemaMismatchError, "SchemaMismatchError");

/** The `cause` of an {@link UnrepairableError} when the text cannot be read as one whole JSON value. */
export class JsonSyntaxError extends StructuredRepairError {
  declare readonly code: "JSON_SYNTAX_ERROR";
  readonly position?: number;
  readonly line?: number;
  readonly column?: number;

  constructor(message: string, position?: number, line?: number, column?: number) {
    super(message, "JSON_SYNTAX_ERROR", { position, line, column });
    this.position = position;
    this.line = line;
    this.column = column;
  }
}
brand(JsonSyntaxError, "JsonSyntaxError");

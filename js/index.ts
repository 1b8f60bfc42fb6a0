export { JsonSyntaxError, SchemaMismatchError, StructuredRepairError, UnrepairableError } from "./errors.js";
export {
  analyzeInput,
  isValid,
  repair,
  repairJson,
  repairOutput,
  repairOutputAsync,
  repairSync,
  retryPrompt,
} from "./repair/api.js";
export type {
  Edit,
  FailureReason,
  InputAnalysis,
  InputIssue,
  Options,
  RepairError,
  RepairFailure,
  RepairFailureContext,
  RepairOptions,
  RepairResult,
  RepairStep,
  RepairStrategyName,
  RepairSuccess,
  Risk,
} from "./repair/types.js";
export { rescueToolCalls } from "./rescue/api.js";
export type { Prerequisite, RejectedCall, RescuedCall, RescueOptions, RescueResult, Tool } from "./rescue/types.js";
export type { FieldError, Infer, JsonSchema, Schema } from "./schema/types.js";

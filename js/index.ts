export { JsonSyntaxError, SchemaMismatchError, StructuredRepairError, UnrepairableError } from "./errors.js";
export { ErrorTracker } from "./guardrails/error-tracker.js";
export { Guardrails } from "./guardrails/guardrails.js";
export type {
  AnthropicMessage,
  AnthropicResponse,
  ModelResponse,
  OpenAIMessage,
  OpenAIResponse,
  TextResponse,
} from "./guardrails/protocols/types.js";
export { ResponseValidator } from "./guardrails/response-validator.js";
export { StepEnforcer } from "./guardrails/step-enforcer.js";
export { StepTracker } from "./guardrails/step-tracker.js";
export type {
  CheckOptions,
  CheckResult,
  ErrorTrackerOptions,
  FailureResult,
  GuardrailsOptions,
  GuardrailsState,
  Nudge,
  ResponseValidatorOptions,
  StepCheck,
  StepEnforcerOptions,
  ToolCall,
  ValidationResult,
} from "./guardrails/types.js";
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
  TimeZone,
} from "./repair/types.js";
export { rescueToolCalls } from "./rescue/api.js";
export type { Prerequisite, RejectedCall, RescuedCall, RescueOptions, RescueResult, Tool } from "./rescue/types.js";
export type { FieldError, Infer, JsonSchema, Schema } from "./schema/types.js";
export { createRepairStream, repairStream } from "./stream/api.js";
export type { DeepPartial, PartialValues, RepairStream, RepairStreamOptions } from "./stream/types.js";

// What crosses the boundary. The other side is `src/bindings/mod.rs`.
import type { Edit, FailureReason, InputAnalysis, RepairError, RepairStrategyName, Risk } from "../repair/types.js";
import type { FieldError } from "../schema/types.js";

export interface CoreOptions {
  strategies?: readonly RepairStrategyName[];
  maxRisk?: Risk;
  truncation?: "recover" | "refuse";
  maxInputBytes?: number;
  output?: "data" | "text";
}

export interface Request {
  options?: CoreOptions;
  tooLarge?: boolean;
  refused?: number;
  rejection?: FieldError[];
  report?: boolean;
}

export interface Revived {
  path: (string | number)[];
  into: "bigint" | "date";
  text: string;
}

export interface Report {
  edits: Edit[];
  steps: { strategy: RepairStrategyName; output?: string; error?: string }[];
  repairedInput?: string;
}

export interface Reply {
  unchanged?: true;
  json?: string;
  revived?: Revived[];
  truncated?: true;
  risk?: Risk;
  editCount?: number;
  hasRunnerUp?: true;
  failure?: RepairError;
  fieldErrors?: FieldError[];
  report?: Report;
}

export interface Complaint {
  reason?: FailureReason;
  message: string;
  fieldErrors: FieldError[];
  truncated: boolean;
}

export interface Core {
  repair(input: string, schema: string | undefined, isGuide: boolean, request: Request | undefined): Reply;
  isValid(input: string, schema: string | undefined): boolean;
  analyze(input: string): InputAnalysis;
  retryPrompt(complaint: Complaint): string;
}

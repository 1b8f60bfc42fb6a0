// What passes between the page and its worker. Values come back as text, ready to be shown.
import type {
  Edit,
  FieldError,
  InputAnalysis,
  MentionedCall,
  Nudge,
  RejectedCall,
  RepairError,
  RepairStrategyName,
  Risk,
} from "llmend";
import type { ClientOptions } from "llmend/runner";
import type { RepairInput, ToolsInput } from "../../../js/playground/workspace.js";

export interface DiffPart {
  kind: "same" | "added" | "removed" | "skipped";
  text: string;
}

export type ShownEdit = Pick<Edit, "start" | "end" | "risk" | "message" | "replacement">;

export interface Verdict {
  success: boolean;
  risk: Risk | "none";
  truncated: boolean;
  editCount: number;
  error?: RepairError;
}

export interface RepairReport extends Verdict {
  /** On a failure, the partial data, if there is any. */
  data?: string;
  fieldErrors: FieldError[];
  retryPrompt?: string;
  /** The riskiest first. */
  edits: ShownEdit[];
  steps: { strategy: RepairStrategyName; diff: DiffPart[] }[];
  analysis: InputAnalysis;
  /** What `JSON.parse` throws. */
  parseError?: string;
}

export interface ToolsReport {
  names: string[];
  calls: { tool: string; dialect: string; args: string; hasSchema: boolean; start: number; end: number }[];
  /** The riskiest first. */
  edits: ShownEdit[];
  /** A call has reached the limit on listed edits. */
  mayLackEdits: boolean;
  rejected: RejectedCall[];
  mentions: MentionedCall[];
  /** The calls, edits and rejections are in the reasoning field, so their offsets index that. */
  isInReasoning: boolean;
  content: string;
  reasoning?: string;
  action: string;
  nudge?: Nudge;
  forcedTools: string[];
}

export interface StreamReport {
  tokens: number;
  position: number;
  /** Where the last token that has arrived stands. */
  token: [start: number, end: number];
  /** The value so far. At the end it is the data, so a refusal has none. */
  view?: string;
  parseError?: string;
  /** Once all have. */
  verdict?: Verdict;
}

export interface Tasks {
  repair: [RepairInput, RepairReport];
  tools: [ToolsInput, ToolsReport];
  stream: [{ input: RepairInput; position: number }, StreamReport];
}

export interface Question {
  backend: ClientOptions["backend"];
  baseUrl: string;
  model: string;
  apiKey: string;
  prompt: string;
}

export type Request = { [Task in keyof Tasks]: { task: Task; input: Tasks[Task][0] } }[keyof Tasks];

/** `invalid` is about the schema or the tools, and `fault` about llmend. */
export type Outcome<Report> = { report?: Report; invalid?: string; fault?: string };

export type ToWorker = Request | { task: "ask"; input: Question } | { task: "stop" };
export type FromWorker = { outcome: Outcome<unknown> } | { said: string } | { ended: true; problem?: string };

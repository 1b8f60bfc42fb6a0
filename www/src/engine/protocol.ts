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
import type { FinishReason, RepairInput, ToolsInput, Workspace } from "../../../js/playground/workspace.js";
import type { Question } from "../state/question.js";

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

export type Request = { [Task in keyof Tasks]: { task: Task; input: Tasks[Task][0] } }[keyof Tasks];

/** `invalid` is about the schema or the tools, and `fault` about llmend. */
export type Outcome<Report> = { report?: Report; invalid?: string; fault?: string };

/** What a model's reply puts into a view. */
export interface Output {
  text: string;
  finishReason: FinishReason;
  reasoning?: string;
}

export interface Exchange {
  line: number;
  time: string;
  model?: string;
  outcome: string;
  /** The start of what the proxy's client was given: an error, calls or text. */
  summary: string;
  /** Why the record has no replies. */
  omitted?: string;
}

export interface RecordList {
  name: string;
  exchanges: Exchange[];
  skipped: { line: number; problem: string }[];
}

/** Each has an input and a result. Unlike a task, a call is never dropped in favour of a later one. */
export interface Calls {
  ask: [{ question: Question; prompt: string; tools?: string }, Output];
  openRecord: [File, RecordList];
  countReplies: [line: number, count: number];
  recordedWorkspace: [{ line: number; reply: number }, Workspace];
}

export interface CallOptions {
  onText(more: string): void;
  signal: AbortSignal;
}

/** A call comes with a port of its own. The worker answers there, and any message from the page stops the call. */
export type Call = { call: keyof Calls; input: unknown };
export type CallMessage = { text: string } | { result: unknown } | { problem: string };

export type ToWorker = Request | Call;
export type FromWorker = { outcome: Outcome<unknown> };

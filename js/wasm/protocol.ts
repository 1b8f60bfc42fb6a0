// What crosses the boundary. The other side is `bindings/js`.
import type {
  Edit,
  FailureReason,
  InputAnalysis,
  RepairError,
  RepairStrategyName,
  Risk,
  TimeZone,
} from "../repair/types.js";
import type { RejectedCall, RescuedCall } from "../rescue/types.js";
import type { FieldError } from "../schema/types.js";

export interface CoreOptions {
  strategies?: readonly RepairStrategyName[];
  maxRisk?: Risk;
  truncation?: "recover" | "refuse";
  maxInputBytes?: number;
  /** With `"text"`, values are JSON text that keeps the model's layout and digits. */
  output?: "data" | "text";
  finishReason?: string;
  timeZone?: TimeZone;
}

export interface Request {
  options?: CoreOptions;
  tooLarge?: boolean;
  refused?: number;
  rejection?: FieldError[];
  /** The paths of what the validator drops. An index is written in digits. */
  unused?: string[][];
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
  /** The value does not have the shape of a schema that only guides. */
  misfit?: true;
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

export interface RescueRequest {
  options: { finishReason?: string; reasoning?: string; timeZone?: TimeZone; output: "data" | "text" };
  /** What the host's validators have against each attempt. */
  verdicts?: (FieldError[] | undefined)[];
  listEdits?: boolean;
}

/** `args` is JSON text. */
export type CallReply = Omit<RescuedCall, "args" | "edits"> & {
  args: string;
  isEdited?: true;
  edits?: Edit[];
  revived?: Revived[];
};

export interface RescueReply {
  attempts: (CallReply | RejectedCall)[];
  content: string;
  reasoning?: string;
}

export interface LiveRepair {
  /** Returns a list of changes as JSON, whose shapes are in `js/stream/view.ts`. */
  push(shown: string | undefined, chunk: string): string | undefined;
  free(): void;
}

export type Ending = "complete" | "timedOut" | "failed";

/** Each string that it returns is a step as JSON, whose shape is in `js/client/drive.ts`. */
export interface ClientCall {
  start(): string;
  send(signal: AbortSignal, fetch: unknown): Promise<Response>;
  open(status: number, retryAfter: number | undefined): void;
  push(bytes: Uint8Array): string;
  close(ending: Ending, code: string | undefined): string;
  free(): void;
}

/** Its strings are JSON, whose shapes are in `js/proxy/relay.ts`. */
export interface ProxyExchange {
  start(): string;
  send(signal: AbortSignal, fetch: unknown): Promise<Response>;
  open(status: number): void;
  /** Returns whether the rest of the body need not be read. */
  push(bytes: Uint8Array): boolean;
  close(ending: Ending, code: string | undefined): string;
  beat(): void;
  take(): Uint8Array<ArrayBuffer>;
  report(): string;
  free(): void;
}

/** `llmend/lite` has none of what only the other entries call. */
export interface Core {
  // `request` and `complaint` are the types above, as JSON text.
  rescue(text: Uint8Array, tools: Uint8Array, request: string | undefined): RescueReply;
  repair(
    input: Uint8Array,
    schema: Uint8Array | undefined,
    isGuide: boolean,
    isBare: boolean,
    request: string | undefined,
  ): Reply;
  isValid(input: string, schema: string | undefined): boolean;
  analyze(input: string): InputAnalysis;
  retryPrompt(complaint: string | undefined): string;
  // These take and give JSON text, whose shapes are in `js/guardrails/core.ts`.
  readReply(request: string, tools: string): string;
  applyVerdicts(request: string): string;
  readForData(request: string): string;
  guardTask(request: string): string;
  restoreTask(saved: string): string;
  planCompaction(request: string): string;
  proxyError(protocol: string, status: number, code: string, message: string, isEvent: boolean): string;
  proxyForward(
    config: string,
    route: string,
    body: string | undefined,
    signal: AbortSignal,
    fetch: unknown,
  ): Promise<Response>;
  proxyFailure(
    config: string,
    ending: Ending,
    code: string | undefined,
    status: number | undefined,
    body: string,
  ): string;
  proxyCount(setup: string, body: Uint8Array): string;
  reviewReply(setup: string, reply: string): string;
  TextGate: new (setup: string) => { push(chunk: string): number; free(): void };
  ProxyExchange: new (setup: string, body: Uint8Array) => ProxyExchange;
  LiveRepair: new (schema: string | undefined, isGuide: boolean, options: string) => LiveRepair;
  ClientCall: new (setup: string, tools: string, chat: Uint8Array | undefined) => ClientCall;
  WorkflowRun: new (settings: string, tools: string) => { on(event: string): string; free(): void };
}

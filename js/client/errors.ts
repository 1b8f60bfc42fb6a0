import { brand, StructuredRepairError } from "../errors.js";
import { hidden } from "../member.js";
import type { Open } from "../repair/types.js";

/** The base of every error that a client or a run ends with. */
export class RunnerError extends StructuredRepairError {
  constructor(message: string, code = "RUNNER", options?: { cause?: unknown }) {
    super(message, code);
    if (options?.cause !== undefined) hidden(this, "cause", options.cause);
  }
}
brand(RunnerError, "RunnerError");

export type BackendReason = Open<
  | "unreachable"
  | "timeout"
  | "cut"
  | "bad-reply"
  | "bad-request"
  | "unauthorized"
  | "not-found"
  | "overflow"
  | "no-tool-support"
  | "no-thinking-support"
  | "loading"
  | "rate-limited"
  | "server-error"
>;

interface BackendFailure {
  statusCode: number;
  body?: string;
  reason?: BackendReason;
  cause?: unknown;
}

/** The server failed. The message says how, and what to try. */
export class BackendError extends RunnerError {
  /** The server's HTTP status. It is 408 if the server timed out, and 502 if it could not be reached. */
  readonly statusCode: number;
  readonly reason: BackendReason;
  /** The body of the server's error, which may quote the prompt. */
  declare readonly body: string;

  constructor(message: string, { statusCode, body = "", reason = "server-error", cause }: BackendFailure) {
    super(message, "BACKEND", { cause });
    this.statusCode = statusCode;
    this.reason = reason;
    hidden(this, "body", body);
  }
}
brand(BackendError, "BackendError");

export class ThinkingNotSupportedError extends BackendError {
  readonly model: string;

  constructor(message: string, failure: BackendFailure & { model: string }) {
    super(message, failure);
    this.model = failure.model;
  }
}
brand(ThinkingNotSupportedError, "ThinkingNotSupportedError");

/** A stream ended before its reply did. */
export class StreamError extends RunnerError {
  constructor(message: string, options?: { cause?: unknown }) {
    super(message, "STREAM", options);
  }
}
brand(StreamError, "StreamError");

/** The server could not be asked for its context window. */
export class ContextDiscoveryError extends RunnerError {
  constructor(message: string, options?: { cause?: unknown }) {
    super(message, "CONTEXT_DISCOVERY", options);
  }
}
brand(ContextDiscoveryError, "ContextDiscoveryError");

/** Thrown when setting up a backend, if no token budget can be worked out for it. */
export class BudgetResolutionError extends RunnerError {
  constructor(message: string, options?: { cause?: unknown }) {
    super(message, "BUDGET_RESOLUTION", options);
  }
}
brand(BudgetResolutionError, "BudgetResolutionError");

/** For your own set-up code to throw if it cannot detect the machine's GPU. llmend never throws it. */
export class HardwareDetectionError extends RunnerError {
  constructor(message: string, options?: { cause?: unknown }) {
    super(message, "HARDWARE_DETECTION", options);
  }
}
brand(HardwareDetectionError, "HardwareDetectionError");

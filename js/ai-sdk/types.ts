// The middleware's options, and the parts of the AI SDK's model interface that it reads (the same in `ai` 6 and 7).
import type { Options, Risk } from "../repair/types.js";

export interface MiddlewareOptions {
  /** Look for calls written as text. Default `true`. */
  rescueEnabled?: boolean;
  /** Repair the reply to a request for JSON, such as `Output.object` makes. Default `true`. */
  repairOutput?: boolean;
  /**
   * In a stream, send repaired JSON as it arrives. Default `true`. With `false` it waits for the end of the reply, so a
   * model that changes its answer causes no error.
   */
  partialOutput?: boolean;
  /** The same as `lenient` in `repair`. It applies to structured output, and never to a call's arguments. */
  lenient?: Options["lenient"];
  /**
   * The riskiest edit that a repair may make. By default, a repair that loses data from JSON output is not made, and
   * `"lossy"` allows it. A tool's arguments never get a lossy edit.
   */
  maxRisk?: "safe" | "guess" | "lossy";
  /** Called for each rescue, repair and refusal. */
  onNote?(note: MiddlewareNote): void;
}

export interface MiddlewareNote {
  kind: "rescued" | "repaired" | "refused" | "unchecked" | (string & {});
  /** Depends on `kind`: the call's dialect, the kinds of edits joined by `+`, or the fault. */
  reason: string;
  tool?: string;
  /** For a `repaired` note, the risk of the repair. */
  risk?: Risk;
  /** For a `refused` note, the explanation. It may quote the model, so it is left out of `providerMetadata`. */
  detail?: string;
}

export interface CallParams {
  tools?: readonly { type: string; name: string; inputSchema?: unknown }[];
  toolChoice?: { type: string; toolName?: string };
  responseFormat?: { type: string; schema?: unknown };
  stopSequences?: readonly string[];
}

export interface Ending {
  finishReason: { unified: string; raw?: string };
  providerMetadata?: object;
}

export type Generated = Ending & { content: { type: string }[] };
export type Streamed = { stream: ReadableStream<{ type: string }> };

/** Fits `LanguageModelMiddleware`, and hands back results of the types that it was given. */
export interface Middleware {
  readonly specificationVersion: "v3";
  wrapGenerate<Result extends Generated>(call: {
    doGenerate(): PromiseLike<Result>;
    params: CallParams;
  }): Promise<Result>;
  wrapStream<Result extends Streamed>(call: { doStream(): PromiseLike<Result>; params: CallParams }): Promise<Result>;
}

export type CallPart = { type: "tool-call"; toolCallId: string; toolName: string; input: string };

export type TextPart =
  { type: "text-start" | "text-end"; id: string } | { type: "text-delta"; id: string; delta: string };

/** The parts that the middleware reads. Any other part is passed on unchanged. */
export type Part =
  | (CallPart & { providerExecuted?: boolean })
  | TextPart
  | { type: "text" | "reasoning"; text: string }
  | { type: "reasoning-start" | "reasoning-end"; id: string }
  | { type: "reasoning-delta"; id: string; delta: string }
  | { type: "error"; error: unknown }
  | ({ type: "finish" } & Ending);

import type { Options, RepairResult } from "../repair/types.js";
import type { Schema } from "../schema/types.js";

/** `T` with any of its members, at any depth, perhaps still to come. */
export type DeepPartial<T> = T extends Date
  ? T
  : T extends readonly (infer Item)[]
    ? DeepPartial<Item>[]
    : T extends object
      ? { [Key in keyof T]?: DeepPartial<T[Key]> }
      : T;

export interface RepairStreamOptions<S extends Schema | undefined = Schema | undefined> extends Options {
  schema?: S;
}

export interface RepairStream<T = unknown> {
  /** Returns the value so far, which later chunks change in place. It is not validated, and may be retracted. */
  push(chunk: string | null | undefined): DeepPartial<T> | undefined;
  /** The value so far, as one that never changes. What is unchanged since the last snapshot is shared with it. */
  snapshot(): DeepPartial<T> | undefined;
  /** `repairOutput` of the whole text. The backend's finish reason, which comes last, may be given here. */
  end(options?: Pick<Options, "finishReason">): RepairResult<T>;
}

/** Text, its bytes in UTF-8, or an event of an SDK, which is recognised by its shape. */
export type SourceChunk = string | Uint8Array | object | null | undefined;

export type StreamSource = AsyncIterable<SourceChunk> | ReadableStream<SourceChunk> | Response;

export interface SourceOptions {
  /** Follows the arguments of the first call to this tool, in place of the reply's text. `true` takes any tool. */
  toolCall?: string | boolean;
  /** Stops the source, and rejects `result` with its reason. */
  signal?: AbortSignal;
}

export type StreamResult<T = unknown> = RepairResult<T> & {
  /** In the source's own words, if it gave one. */
  finishReason?: string;
};

export interface PartialValues<T = unknown> extends AsyncIterable<DeepPartial<T>> {
  /** `repairOutputAsync` of the whole text. It rejects if the source fails, or the loop is left before its end. */
  readonly result: Promise<StreamResult<T>>;
}

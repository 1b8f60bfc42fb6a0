import type { Options, RepairResult } from "../repair/types.js";
import type { Schema } from "../schema/types.js";

/** `T` with every property optional, at any depth, since it may not have arrived yet. */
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
  /** Adds a chunk, and returns the value so far. It is not validated, and later chunks change or undo it in place. */
  push(chunk: string | null | undefined): DeepPartial<T> | undefined;
  /** Returns an immutable copy of the value so far. Unchanged parts are shared with the previous snapshot. */
  snapshot(): DeepPartial<T> | undefined;
  /**
   * Ends the stream, and returns what `repairOutput` gives for the whole text. Pass the finish reason if you have it.
   */
  end(options?: Pick<Options, "finishReason">): RepairResult<T>;
}

/** Text, its bytes in UTF-8, or an event of an SDK, which is recognised by its shape. */
export type SourceChunk = string | Uint8Array | object | null | undefined;

export type StreamSource = AsyncIterable<SourceChunk> | ReadableStream<SourceChunk> | Response;

export interface SourceOptions {
  /** Streams the arguments of the first call to this tool instead of the reply's text. `true` means any tool. */
  toolCall?: string | boolean;
  /** Aborting it stops the source, and rejects `result` with the signal's reason. */
  signal?: AbortSignal;
}

export type StreamResult<T = unknown> = RepairResult<T> & {
  /** The finish reason as the source gave it, if it gave one. */
  finishReason?: string;
};

export interface PartialValues<T = unknown> extends AsyncIterable<DeepPartial<T>> {
  /** What `repairOutputAsync` gives for the whole text. It rejects if the source fails or the loop is left early. */
  readonly result: Promise<StreamResult<T>>;
}

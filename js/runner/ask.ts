// Makes one model call through any client, including a user's own that ignores the abort signal.
import { abortable } from "../abort.js";
import { StreamError } from "../client/errors.js";
import type { ChatMessage, LLMResponse, SendOptions } from "../client/types.js";
import { abandon } from "../schema/verdict.js";
import { withDetails } from "./langchain.js";
import type { RunnerOptions } from "./options.js";

export async function ask(
  { client, stream, onChunk }: Pick<RunnerOptions, "client" | "stream" | "onChunk">,
  messages: readonly ChatMessage[],
  options: SendOptions,
): Promise<LLMResponse> {
  const { signal } = options;
  signal?.throwIfAborted();
  if (!stream || !client.sendStream) return withDetails(await abortable(client.send(messages, options), signal));

  const chunks = client.sendStream(messages, options)[Symbol.asyncIterator]();
  try {
    for (;;) {
      const { done, value } = await abortable(chunks.next(), signal);
      if (done) throw new StreamError("The stream ended with no final chunk. Look in the server's log, and try again.");
      const chunk = value.type === "final" ? { ...value, response: withDetails(value.response) } : value;
      await abortable(onChunk?.(chunk), signal);
      if (chunk.type === "final") return chunk.response;
    }
  } finally {
    // Not awaited, since `return` on a stuck generator never settles.
    abandon(Promise.resolve(chunks.return?.()));
  }
}

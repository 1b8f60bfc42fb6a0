import type { ChatMessage, Content, LLMResponse } from "../client/types.js";
import type { Send } from "../wasm/protocol.js";
import type { ContextManager } from "./context/manager.js";
import type { CallRepair, Message, MessageType } from "./messages.js";
import type { RunnerOptions } from "./options.js";
import { withoutRefusedTurns } from "./refused-turns.js";
import { transcriptOf } from "./transcript.js";

/** One run's history. It adds messages, and builds each request from them. */
export class Conversation {
  readonly #options: RunnerOptions;
  messages: Message[];
  #stepIndex: number;
  readonly #thresholdsReached = new Set<number>();

  constructor(options: RunnerOptions, messages: Message[]) {
    this.#options = options;
    this.messages = messages;
    this.#stepIndex = messages.reduce((last, { metadata }) => Math.max(last, metadata.stepIndex ?? -1), -1);
  }

  get callIds(): string[] {
    const ids = this.messages.flatMap((it) => [it.toolCallId, ...(it.toolCalls?.map((call) => call.callId) ?? [])]);
    return ids.filter((id) => typeof id === "string");
  }

  async open(systemPrompt: string, userMessage: Content): Promise<void> {
    await this.#push({ role: "system", content: systemPrompt, metadata: { type: "system_prompt" } });
    await this.#push({ role: "user", content: userMessage, metadata: { type: "user_input" } });
  }

  add(type: MessageType, message: Omit<Message, "metadata">, repairs: CallRepair[] = []): Promise<void> {
    const metadata = { type, stepIndex: this.#stepIndex, ...(repairs.length > 0 && { repairs }) };
    return this.#push({ ...message, metadata });
  }

  async #push(message: Message): Promise<void> {
    this.messages.push(message);
    await this.#options.onMessage?.(message);
  }

  /** Starts an iteration, and returns its request. */
  async next(context: ContextManager, { stepHint, isRetry }: Send): Promise<ChatMessage[]> {
    const { client, reasoningReplay = "none", steeringEnabled = true, onMessage } = this.#options;
    this.#stepIndex += 1;
    if (isRetry) context.invalidateUsage();
    if (steeringEnabled) this.messages = withoutRefusedTurns(this.messages);
    this.messages = context.maybeCompact(this.messages, this.#stepIndex, stepHint, reasoningReplay);
    const content = context.checkThresholds(this.messages, reasoningReplay, this.#thresholdsReached);
    const transcript = transcriptOf(this.messages, reasoningReplay, client.apiFormat);
    if (!content) return transcript;
    await onMessage?.({ role: "user", content, metadata: { type: "context_warning", stepIndex: this.#stepIndex } });
    return [...transcript, { role: "user", content }];
  }

  count(context: ContextManager, response: LLMResponse): void {
    const tokens = response?.usage?.promptTokens;
    if (tokens) context.updateTokenCount(tokens, this.messages);
    else context.invalidateUsage();
  }
}

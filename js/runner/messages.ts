import { isObject, show } from "../arguments.js";
import type { Content } from "../client/types.js";
import type { Edit } from "../repair/types.js";

export type MessageType =
  | "system_prompt"
  | "user_input"
  | "tool_call"
  | "tool_result"
  | "reasoning"
  | "text_response"
  | "retry_nudge"
  | "step_nudge"
  | "prerequisite_nudge"
  | "repeat_nudge"
  | "context_warning"
  | "summary";

export interface PastCall {
  name: string;
  args: Record<string, unknown>;
  callId: string;
}

/** How a call differs from what the model wrote. */
export interface CallRepair {
  callId: string;
  /** `"native"`, unless it was rescued from text. */
  dialect: string;
  edits: readonly Edit[];
}

/** One entry of a run's history. */
export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: Content;
  toolCalls?: readonly PastCall[];
  toolName?: string;
  toolCallId?: string;
  /**
   * Signed or hidden reasoning. If the server needs it, it is sent back with the calls, whatever `reasoningReplay` is.
   */
  thinkingBlocks?: readonly object[];
  /** The runner's own notes about the message. They are never sent to the model. */
  metadata: {
    type: MessageType;
    /** The iteration that it belongs to. */
    stepIndex?: number;
    /** Set on a message that compaction has rewritten. */
    originalType?: MessageType;
    /** What was changed in each of this message's calls that was rescued or repaired. */
    repairs?: readonly CallRepair[];
    /** A token estimate for your own compaction strategies to use. */
    tokenEstimate?: number;
  };
}

/** A message that you pass in. If `metadata` is left out, the type is worked out from the role. */
export type GivenMessage = Omit<Message, "metadata"> & Partial<Pick<Message, "metadata">>;

export type ReasoningReplay = "none" | "keep-last" | "full";

const TYPE_BY_ROLE = {
  system: "system_prompt",
  user: "user_input",
  assistant: "text_response",
  tool: "tool_result",
} as const;

export const isContent = (value: unknown): value is Content =>
  typeof value === "string" || (Array.isArray(value) && value.every(isObject));

export function copyOf(message: GivenMessage, index: number): Message {
  const content = message?.content ?? "";
  if (!Object.hasOwn(TYPE_BY_ROLE, message?.role) || !isContent(content)) {
    throw new TypeError(`\`initialMessages[${index}]\` must have a \`role\` and a \`content\`, not ${show(message)}`);
  }
  if ("tool_calls" in message || "tool_call_id" in message) {
    throw new TypeError(`\`initialMessages[${index}]\` is in a protocol's form; use \`toolCalls\` and \`toolCallId\``);
  }
  const type = message.toolCalls?.length ? "tool_call" : TYPE_BY_ROLE[message.role];
  const { stepIndex = 0 } = message.metadata ?? {};
  if (!Number.isSafeInteger(stepIndex) || stepIndex < 0) {
    throw new TypeError(
      `\`initialMessages[${index}].metadata.stepIndex\` must be a whole number, not ${show(stepIndex)}`,
    );
  }
  // Copy the calls, because their JSON is cached by object and the caller may have edited the arguments since.
  const toolCalls = message.toolCalls && { toolCalls: message.toolCalls.map((call) => ({ ...call })) };
  return { ...message, ...toolCalls, content, metadata: { type, ...message.metadata } };
}

/** Returns a test for whether a message is sent to the backend under this `reasoningReplay` policy. */
export function sentUnder(policy: ReasoningReplay, messages: readonly Message[]): (message: Message) => boolean {
  const isReasoning = (message: Message) => message.metadata.type === "reasoning";
  const newest = policy === "keep-last" ? messages.findLast(isReasoning) : undefined;
  return (message) => policy === "full" || message === newest || !isReasoning(message);
}

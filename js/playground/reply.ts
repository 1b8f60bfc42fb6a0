// A model's reply as the text that the playground shows, whether it comes from a server or from a record.
import { drive, type Job } from "../client/drive.js";
import { FINISH_REASONS, type FinishReason } from "./workspace.js";

export interface ModelReply {
  text: string;
  /** The calls that the server parsed, with their arguments unchanged. */
  calls: { name: string; arguments: string }[];
  /** From the server's separate field for it. */
  reasoning?: string;
  finishReason?: string;
}

type ReplyJob = Pick<Job, "config" | "chat" | "fetch" | "signal">;

/**
 * The client does the reading, since it knows each protocol, and the errors in which a server quotes a faulty call.
 * A reply that broke off has both a `reply` and an `error`.
 */
export async function readReply(job: ReplyJob, onText?: (more: string) => void) {
  // Only a stream gives the text untouched, so a whole reply is read as one too.
  const call = drive({ ...job, known: {}, isStreamed: true });
  let streamed = "";
  let step = await call.next();
  for (; !step.done; step = await call.next()) {
    if (step.value.type !== "text_delta") continue;
    streamed += step.value.content;
    onText?.(step.value.content);
  }
  const { error } = step.value;
  const { reply: finished, source, calls = [] } = step.value.reply ?? {};
  let reply: ModelReply | undefined = streamed ? { text: streamed, calls: [] } : undefined;
  if (finished) {
    const { quoted, reasoning, finishReason } = source ?? finished;
    const natives = source?.calls ?? calls.map(({ tool, args }) => ({ name: tool, arguments: args }));
    reply = { text: streamed + (quoted ?? ""), calls: natives, reasoning, finishReason };
  }
  // The server could not parse a call, and did not quote it either.
  const isCallLost = /^(swallowed|malformed)-call$/.test(finished?.loss ?? "") && !(source ?? finished)?.quoted;
  return { reply, error, isCallLost };
}

/** The playground reads only text, so a call that the server parsed is written out in Hermes's markup. */
export function outputOf({ text, calls, ...reply }: ModelReply): { text: string; finishReason: FinishReason } {
  const written = calls.map((call) => `{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments || "{}"}}`);
  const output = [text, ...written.map((call) => `<tool_call>\n${call}\n</tool_call>`)].filter(Boolean).join("\n");
  const reason = reply.finishReason === "tool_calls" ? "stop" : reply.finishReason;
  return { text: output, finishReason: FINISH_REASONS.find((known) => known === reason) ?? "" };
}

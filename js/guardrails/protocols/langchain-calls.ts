// The calls of a LangChain message, as the model wrote them.
//
// LangChain's own lists lose things. It closes arguments that were cut off, so `{"path": "/tmp/a` looks whole, it rounds
// long numbers, and it moves unreadable calls to a second list. Most messages also hold the provider's text, in order.
import { isObject } from "../../arguments.js";
import { member } from "../../member.js";
import type { GivenCall } from "../types.js";
import { jsonOf } from "../values.js";
import { stringAt } from "./given.js";

type Fields = Record<string, unknown>;

/** The types of the content blocks that are calls. */
export const CALL_BLOCKS: unknown[] = ["tool_use", "tool_call", "tool_call_chunk", "invalid_tool_call"];

export const objectsIn = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isObject) : []);

export function callsOf(message: Fields): GivenCall[] {
  const parsed = [...objectsIn(message.tool_calls), ...objectsIn(message.invalid_tool_calls)].map(callOf);
  const sources = [
    // LangChain puts the text of a free-text call into `{ input }`, which is the form that its tool takes.
    objectsIn(message.tool_call_chunks).filter((chunk) => !chunk.isCustomTool),
    objectsIn(member(message, "additional_kwargs", "tool_calls")),
    objectsIn(member(message, "response_metadata", "output")).filter(({ type }) => type === "function_call"),
    objectsIn(message.content).filter(({ type }) => CALL_BLOCKS.includes(type) || type === "input_json_delta"),
  ];
  return sources.map(joined).find((written) => written.length > 0 && agree(written, parsed)) ?? parsed;
}

function callOf(call: Fields): GivenCall {
  const inner = isObject(call.function) ? call.function : call;
  return {
    tool: stringAt(inner, "name") ?? "",
    args: inner.args ?? inner.arguments ?? inner.input ?? "",
    id: stringAt(call, call.type === "function_call" ? "call_id" : "id") || undefined,
  };
}

/** Joins the pieces of streamed calls. A piece with no name continues the call that has the same index. */
function joined(pieces: Fields[]): GivenCall[] {
  const byIndex = new Map<unknown, GivenCall>();
  return pieces.flatMap((piece) => {
    const [call, begun] = [callOf(piece), byIndex.get(piece.index)];
    if (call.tool) byIndex.set(piece.index, call);
    else if (begun) begun.args = `${begun.args}${call.args}`;
    return call.tool ? [call] : [];
  });
}

/** Whether the provider's text and LangChain's lists hold the same calls. They differ if the caller edited a list. */
function agree(written: GivenCall[], parsed: GivenCall[]): boolean {
  const identity = ({ id, tool }: GivenCall) => JSON.stringify([id, tool]);
  const whole = (call: GivenCall) => identity(call) + normalJson(call.args);
  const [identities, wholes] = [new Set(written.map(identity)), new Set(parsed.map(whole))];
  return (
    written.length >= parsed.length &&
    parsed.every((call) => identities.has(identity(call))) &&
    written.every((call) => parsed.length === 0 || normalJson(call.args) === undefined || wholes.has(whole(call)))
  );
}

/** Returns the arguments as normalised JSON, or `undefined` if they are text that is not valid JSON. */
export function normalJson(args: unknown): string | undefined {
  try {
    return jsonOf(typeof args === "string" ? JSON.parse(args) : args);
  } catch {
    return undefined;
  }
}

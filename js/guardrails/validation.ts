// Validates one reply: Rust reads and repairs it, and then the tools' own validators (such as Zod) check the calls.
import { checkOptions, isObject, rules, STRING_OR_NULL, show } from "../arguments.js";
import { upToLimit } from "../repair/options.js";
import type { TimeZone } from "../repair/types.js";
import type { Toolset } from "../rescue/toolset.js";
import type { ReadCall, Reading, Reply, Terms } from "../wasm/protocol.js";
import { parseRevived } from "../wasm/revive.js";
import { ask } from "./core.js";
import { replyOf } from "./protocols/detect.js";
import type { GivenReply } from "./protocols/given.js";
import type { CheckOptions, Nudge, RetryNudge, ToolCall } from "./types.js";
import { spellingOf, withOriginals } from "./values.js";

export interface Settings {
  toolset: Toolset;
  rescueEnabled?: boolean;
  timeZone?: TimeZone;
  retryNudge?: RetryNudge;
  /** Whether a plain text reply is acceptable now, and ends the turn. */
  takesAnswer?: boolean;
}

export interface Validation {
  reply: GivenReply;
  reading: Reading;
  nudge: Nudge | null;
  /** The calls that may run. The list is empty if the reply has a fault. */
  toolCalls: ToolCall[];
}

const RULES = rules<CheckOptions>({ finishReason: STRING_OR_NULL });

export function validate(response: unknown, options: CheckOptions, settings: Settings): Validation {
  const { toolset, rescueEnabled, timeZone, takesAnswer } = settings;
  checkOptions(options, RULES);
  const reply = replyOf(response);
  reply.finishReason = options.finishReason ?? reply.finishReason;
  const policy = { rescueEnabled, timeZone, keptIds: reply.protocol === "anthropic" ? "native" : "all" };
  const request = { ...readRequest(reply, { areValuesKept: true }), policy, takesAnswer };
  let [reading, nudge] = ask<[Reading, Nudge | null]>(request, (core, json) => core.readReply(json, toolset.json));

  const checks = reading.calls.map((call, index) =>
    call.fault ? undefined : toolset.check(call, argumentsOf(call, reply.calls[index]?.args)),
  );
  const verdicts = checks.map((check) => (check && "fieldErrors" in check ? check.fieldErrors : undefined));
  if (verdicts.some(Boolean)) {
    [reading, nudge] = ask<[Reading, Nudge]>({ reading, verdicts }, (core, json) => core.applyVerdicts(json));
  }
  const toolCalls = (nudge ? [] : reading.calls).map(({ tool, id, edits }, index) => {
    const { args } = checks[index] as Pick<ToolCall, "args">;
    const reasoning = reply.calls[index]?.reasoning ?? (index === 0 && (reading.reasoning ?? reply.reasoning));
    return { tool, args, ...(id && { id }), ...(reasoning && { reasoning }), ...(edits.length > 0 && { edits }) };
  });
  return { reply, reading, nudge, toolCalls };
}

/** Compiles the tools' schemas now, so that an unusable one throws before any model is asked. */
export function compileSchemas(toolset: Toolset): void {
  validate("", {}, { toolset });
}

/** Replaces the text of a nudge for bare text with the caller's `retryNudge`, if there is one. */
export function reworded(nudge: Nudge, { reading, reply }: Validation, { retryNudge }: Settings): Nudge {
  if (reading.fault?.kind !== "bare-text" || !retryNudge) return nudge;
  const content: unknown = retryNudge(reply.text);
  if (typeof content !== "string") {
    throw new TypeError(`\`retryNudge\` or \`retryNudgeFn\` must return a string, not ${show(content)}`);
  }
  return { ...nudge, content };
}

/**
 * Converts a reply for Rust. With `areValuesKept`, arguments that are an object and need no repair stay that object.
 */
export function readRequest(given: GivenReply, { areValuesKept = false } = {}): { reply: Reply; terms?: Terms } {
  const { text, reasoning = "", finishReason, isRefusal = false, loss, quoted, terms } = given;
  const calls = given.calls.map(({ tool: name, id, args = "" }) => {
    const json = typeof args === "string" ? args : spellingOf(args);
    const isHeldByHost = areValuesKept && isObject(args);
    return { name, id, arguments: upToLimit(json ?? ""), hasNoJsonForm: json === undefined, isHeldByHost };
  });
  const reply = {
    content: upToLimit(text),
    reasoning: upToLimit(reasoning),
    calls,
    finishReason,
    isRefusal,
    loss,
    quoted: quoted ?? undefined,
    thinkingBlocks: [],
  };
  return { reply, terms };
}

function argumentsOf({ args, revived, edits }: ReadCall, given: unknown): unknown {
  if (!isObject(given)) return parseRevived(args, revived);
  return edits.length === 0 && revived.length === 0 ? given : withOriginals(parseRevived(args, revived), given);
}

import { checkOptions, checkString, rules, STRING_OR_NULL } from "../arguments.js";
import { lazyFields, once } from "../lazy.js";
import { TIME_ZONE, upToLimit } from "../repair/options.js";
import { withCore } from "../wasm/instance.js";
import type { FoundCall, RescueOutcome, RescueQuestion } from "../wasm/protocol.js";
import { parseRevived } from "../wasm/revive.js";
import { keepingSurrogates, requestJson } from "../wasm/surrogates.js";
import { encodeDefinition, encodeOutput } from "../wasm/utf8.js";
import { Toolset } from "./toolset.js";
import type { RescuedCall, RescueOptions, RescueResult, Tool } from "./types.js";

const RULES = rules<RescueOptions>({ finishReason: STRING_OR_NULL, reasoning: STRING_OR_NULL, timeZone: TIME_ZONE });

/**
 * Finds the tool calls that a model wrote as text, in any dialect, and fits their arguments. No text makes it throw.
 *
 * @example
 * rescueToolCalls("<function=note><parameter=text>hi</parameter></function>", ["note"]).calls;
 * // [{ tool: "note", args: { text: "hi" }, dialect: "qwen-xml", edits: [], start: 0, end: 56 }]
 */
export function rescueToolCalls(text: string, tools: readonly Tool[], options: RescueOptions = {}): RescueResult {
  checkString("text", text);
  const toolset = new Toolset(tools);
  const ask = asker(text, toolset, options);
  const outcome = ask();
  const checks = outcome.attempts.map((attempt) =>
    "dialect" in attempt ? toolset.check(attempt, parseRevived(attempt.args, attempt.revived)) : undefined,
  );
  const verdicts = checks.map((check) => (check && "fieldErrors" in check ? check.fieldErrors : undefined));
  const argsOf = (_: FoundCall, index: number) => (checks[index] as { args: Record<string, unknown> }).args;
  return resultOf(text, verdicts.some(Boolean) ? ask({ verdicts }) : outcome, ask, argsOf);
}

/** Rescues for the command line, where `args` stays JSON text to keep numbers exact. It runs no tool's validator. */
export function rescueAsText(text: string, tools: unknown, options: RescueOptions): RescueResult<string> {
  const ask = asker(text, new Toolset(tools), options, "text");
  return resultOf(text, ask(), ask, (call) => call.args);
}

/** Runs the rescue in Rust. The outcome is deterministic, so it can be run again later for more detail. */
type Ask = (question?: Omit<RescueQuestion, "options">) => RescueOutcome;

function asker(text: string, toolset: Toolset, given: RescueOptions, output?: "text"): Ask {
  checkOptions(given, RULES);
  const { finishReason, reasoning, timeZone } = given;
  const own = upToLimit(text);
  // Join the text and the reasoning, so that they use the same placeholders for lone surrogates.
  const joined = reasoning ? `${own}\n${upToLimit(reasoning)}` : own;
  return (question) =>
    keepingSurrogates(joined, (both) => {
      const options = {
        finishReason: finishReason ?? undefined,
        reasoning: both.slice(own.length + 1),
        timeZone,
        output: output ?? "data",
      } as const;
      const request =
        question || finishReason || reasoning || timeZone || output ? { ...question, options } : undefined;
      return withCore((core) =>
        core.rescue(encodeOutput(both.slice(0, own.length)), encodeDefinition(toolset.json), requestJson(request)),
      );
    });
}

const addEdits = lazyFields<Pick<RescuedCall, "edits">>(["edits"]);
const addMentions = lazyFields<Pick<RescueResult, "mentions">>(["mentions"]);

function resultOf<Args>(
  text: string,
  { attempts, content, reasoning }: RescueOutcome,
  ask: Ask,
  argsOf: (call: FoundCall, index: number) => Args,
): RescueResult<Args> {
  const rejected = attempts.filter((attempt) => "reason" in attempt);
  // Listing a few edits costs as much as the whole rescue, so that waits until they are read.
  const withEdits = once(() => ask({ listEdits: true }).attempts as FoundCall[]);
  const rescued = (found: FoundCall, index: number): RescuedCall<Args> => {
    const { tool, id, dialect, isEdited, start, end } = found;
    const call = { tool, args: argsOf(found, index), ...(id !== undefined && { id }), dialect, start, end };
    return isEdited ? addEdits(call, () => ({ edits: withEdits()[index]?.edits ?? [] })) : { ...call, edits: [] };
  };
  const result = {
    calls: rejected.length === 0 ? (attempts as FoundCall[]).map(rescued) : [],
    rejected,
    // A text over the size limit was not read to its end, so return all of it.
    content: rejected[0]?.reason === "too-large" ? text : content,
    ...(reasoning !== undefined && { reasoning }),
  };
  // Finding the mentions takes a second pass over the prose, so that also waits until they are read.
  return content || reasoning
    ? addMentions(result, () => ({ mentions: ask({ listMentions: true }).mentions ?? [] }))
    : { ...result, mentions: [] };
}

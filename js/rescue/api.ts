import { checkOptions, checkString, type Rule, rules } from "../arguments.js";
import { upToLimit } from "../repair/options.js";
import { withCore } from "../wasm/instance.js";
import type { CallReply, RescueReply, RescueRequest } from "../wasm/protocol.js";
import { keepingSurrogates } from "../wasm/surrogates.js";
import { encodeDefinition, encodeOutput } from "../wasm/utf8.js";
import { Toolset } from "./toolset.js";
import type { RejectedCall, RescuedCall, RescueOptions, RescueResult, Tool } from "./types.js";

const STRING_OR_NULL: Rule = ["a string", (value) => value === null || typeof value === "string"];
const RULES = rules<RescueOptions>({ finishReason: STRING_OR_NULL, reasoning: STRING_OR_NULL });

/**
 * Finds the tool calls that a model wrote as text, in any dialect, and fits their arguments. No text makes it throw.
 *
 * @example
 * rescueToolCalls("<function=note><parameter=text>hi</parameter></function>", ["note"]).calls;
 * // [{ tool: "note", args: { text: "hi" }, dialect: "qwen-xml", edits: [] }]
 */
export function rescueToolCalls(text: string, tools: readonly Tool[], options: RescueOptions = {}): RescueResult {
  checkString("text", text);
  checkOptions(options, RULES);
  const toolset = new Toolset(tools);
  let reply = ask(text, toolset, options, "data", []);
  const checks = reply.attempts.map((attempt) => (isCall(attempt) ? toolset.check(attempt) : undefined));
  const verdicts = checks.map((check) => (check && "fieldErrors" in check ? check.fieldErrors : undefined));
  if (verdicts.some(Boolean)) reply = ask(text, toolset, options, "data", verdicts);
  return resultOf(text, reply, (_, index) => (checks[index] as { args: Record<string, unknown> }).args);
}

/** For the command: `args` is JSON text with the model's digits. The tools have no validators of their own. */
export function rescueAsText(text: string, tools: unknown, options: RescueOptions): RescueResult<string> {
  return resultOf(text, ask(text, new Toolset(tools), options, "text", []), (call) => call.args);
}

function isCall(attempt: CallReply | RejectedCall): attempt is CallReply {
  return "dialect" in attempt;
}

function ask(
  text: string,
  toolset: Toolset,
  { finishReason, reasoning }: RescueOptions,
  output: "data" | "text",
  verdicts: RescueRequest["verdicts"],
): RescueReply {
  const isPlain = !finishReason && !reasoning && output === "data" && verdicts.length === 0;
  const own = upToLimit(text);
  // As one text, the two share their stand-ins for lone surrogates.
  return keepingSurrogates(reasoning ? `${own}\n${upToLimit(reasoning)}` : own, (both) => {
    const options = { finishReason: finishReason ?? undefined, reasoning: both.slice(own.length + 1), output };
    return withCore((core) =>
      core.rescue(
        encodeOutput(both.slice(0, own.length)),
        encodeDefinition(toolset.json),
        isPlain ? undefined : { options, verdicts },
      ),
    );
  });
}

function resultOf<Args>(
  text: string,
  { attempts, content, reasoning }: RescueReply,
  argsOf: (call: CallReply, index: number) => Args,
): RescueResult<Args> {
  const rejected = attempts.filter((attempt): attempt is RejectedCall => !isCall(attempt));
  const rescued = (call: CallReply, index: number): RescuedCall<Args> => {
    const { tool, id, dialect, edits } = call;
    return {
      tool,
      args: argsOf(call, index),
      ...(id !== undefined && { id }),
      dialect,
      edits: edits ? JSON.parse(edits) : [],
    };
  };
  return {
    calls: rejected.length === 0 ? (attempts as CallReply[]).map(rescued) : [],
    rejected,
    // Text past the limit was not read, and is not lost.
    content: rejected[0]?.reason === "too-large" ? text : content,
    ...(reasoning !== undefined && { reasoning }),
  };
}

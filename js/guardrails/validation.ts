// Rust reads the response, the tools' own validators have the last word, and Rust is asked again if they object.
import { checkOptions, isObject, rules, STRING_OR_NULL, show } from "../arguments.js";
import { upToLimit } from "../repair/options.js";
import type { TimeZone } from "../repair/types.js";
import type { Toolset } from "../rescue/toolset.js";
import type { FieldError } from "../schema/types.js";
import { parseRevived } from "../wasm/revive.js";
import { ask, type Turn, type TurnCall } from "./core.js";
import { exchangeOf } from "./protocols/detect.js";
import type { Exchange } from "./protocols/exchange.js";
import type { CheckOptions, Nudge, RetryNudge, ToolCall } from "./types.js";
import { jsonOf, withOriginals } from "./values.js";

export interface Settings {
  toolset: Toolset;
  rescueEnabled?: boolean;
  timeZone?: TimeZone;
  retryNudge?: RetryNudge;
}

export interface Validation {
  exchange: Exchange;
  turn: Turn;
  /** Empty if the turn has a fault. */
  toolCalls: ToolCall[];
}

const RULES = rules<CheckOptions>({ finishReason: STRING_OR_NULL });

export function validate(given: unknown, options: CheckOptions, settings: Settings): Validation {
  const { toolset, rescueEnabled, timeZone } = settings;
  checkOptions(options, RULES);
  const exchange = exchangeOf(given);
  const finishReason = options.finishReason ?? exchange.finishReason;
  const response = responseFor({ ...exchange, finishReason }, { areValuesKept: true });
  const turnAfter = (verdicts: (FieldError[] | undefined)[]) =>
    ask<Turn>({ response, options: { rescueEnabled, timeZone, verdicts } }, (core, json) =>
      core.validateResponse(json, toolset.json),
    );

  const turn = turnAfter([]);
  const checks = turn.calls.map((call, index) =>
    call.fault ? undefined : toolset.checkValue(call.tool, argumentsOf(call, exchange.calls[index]?.args)),
  );
  const verdicts = checks.map((check) => (check && "fieldErrors" in check ? check.fieldErrors : undefined));
  if (verdicts.some(Boolean)) return { exchange, turn: turnAfter(verdicts), toolCalls: [] };
  if (turn.nudge) return { exchange, turn, toolCalls: [] };

  const toolCalls = turn.calls.map(({ tool, id, edits }, index) => {
    const { args } = checks[index] as Pick<ToolCall, "args">;
    const reasoning = exchange.calls[index]?.reasoning ?? (index === 0 && (turn.reasoning ?? exchange.reasoning));
    return { tool, args, ...(id && { id }), ...(reasoning && { reasoning }), ...(edits.length > 0 && { edits }) };
  });
  return { exchange, turn, toolCalls };
}

/** So that a schema that cannot be used is refused before any model is asked. */
export function compileSchemas(toolset: Toolset): void {
  validate("", {}, { toolset });
}

/** `nudge` in the caller's own words, if it has any for this fault. */
export function reworded(nudge: Nudge, { turn, exchange }: Validation, { retryNudge }: Settings): Nudge {
  if (!turn.isBareText || !retryNudge) return nudge;
  const content: unknown = retryNudge(exchange.text);
  if (typeof content !== "string") {
    throw new TypeError(`\`retryNudge\` or \`retryNudgeFn\` must return a string, not ${show(content)}`);
  }
  return { ...nudge, content };
}

/** As Rust reads it. With `areValuesKept`, arguments that came as an object and need no repair go on as that object. */
export function responseFor(exchange: Exchange, { areValuesKept }: { areValuesKept: boolean }): object {
  const { protocol, text, reasoning } = exchange;
  const finishReason = exchange.isRefusal ? "refusal" : exchange.finishReason;
  const calls = exchange.calls.map(({ tool, id, args = "" }) => {
    const json = typeof args === "string" ? args : jsonOf(args);
    return { tool, id, arguments: json && upToLimit(json), isHeldByHost: areValuesKept && isObject(args) };
  });
  return { protocol, text: upToLimit(text), reasoning: reasoning && upToLimit(reasoning), finishReason, calls };
}

function argumentsOf({ args, revived, edits }: TurnCall, given: unknown): unknown {
  if (!isObject(given)) return parseRevived(args, revived);
  return edits.length === 0 && revived.length === 0 ? given : withOriginals(parseRevived(args, revived), given);
}

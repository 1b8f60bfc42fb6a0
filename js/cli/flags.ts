import { Argument, InvalidArgumentError, Option } from "commander";
import { DEFAULT_MAX_INPUT_BYTES, HIGHEST_MAX_INPUT_BYTES, STRATEGIES } from "../repair/options.js";
import type { RepairStrategyName } from "../repair/types.js";

export function fileArgument(): Argument {
  return new Argument("[file]", "what the model wrote; without one, or with -, standard input");
}

export function strategiesOption(): Option {
  const description = `the strategies that may make edits, from ${STRATEGIES.join(", ")} (default: all)`;
  return new Option("--strategies <a,b>", description).argParser(parseStrategies);
}

export function finishReasonOption(): Option {
  return new Option("--finish-reason <reason>", "why the model stopped, such as stop or length");
}

export function maxInputBytesOption(): Option {
  return new Option("--max-input-bytes <n>", "refuse a larger input, or with --lines a larger line")
    .argParser(parseByteLimit)
    .default(DEFAULT_MAX_INPUT_BYTES, "16 MiB");
}

function parseStrategies(list: string): RepairStrategyName[] {
  return (list.match(/[^,\s]+/g) ?? []).map((name) => {
    const strategy = STRATEGIES.find((known) => known === name);
    if (!strategy) throw new InvalidArgumentError(`"${name}" is not one of ${STRATEGIES.join(", ")}.`);
    return strategy;
  });
}

function parseByteLimit(digits: string): number {
  const bytes = Number(digits);
  if (/^\d+$/.test(digits) && bytes >= 1 && bytes <= HIGHEST_MAX_INPUT_BYTES) return bytes;
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${HIGHEST_MAX_INPUT_BYTES}.`);
}

// What several commands use to declare their flags.
import { InvalidArgumentError, Option } from "commander";

export const FILE = ["[file]", "what the model wrote; without one, or with -, standard input"] as const;
export const FINISH_REASON = ["--finish-reason <reason>", "why the model stopped, such as stop or length"] as const;

export const choice = (flags: string, description: string, choices: readonly string[]) =>
  new Option(flags, description).choices(choices);

export function parseNumber(text: string): number {
  if (/^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a number.");
}

export const wholeNumberParser = (least: number, most: number) => (digits: string) => {
  if (/^\d+$/.test(digits) && Number(digits) >= least && Number(digits) <= most) return Number(digits);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

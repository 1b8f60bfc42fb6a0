import { type Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_MAX_INPUT_BYTES, HIGHEST_MAX_INPUT_BYTES, RISKS, STRATEGIES } from "../../repair/options.js";
import type { Options } from "../../repair/types.js";
import { EXIT_REFUSED, UsageError } from "../exit.js";
import { choice, FILE, FINISH_REASON, wholeNumberParser } from "../flags.js";
import { readSchema } from "../io/definitions.js";
import { Input } from "../io/input.js";
import { print, say } from "../io/output.js";
import { LENIENT_FLAG, lenientAndFile } from "../lenient-flag.js";
import { createRepairer } from "../repairer.js";
import { dataText, resultDocument } from "../report/json.js";
import { describeOutcome } from "../report/outcome.js";
import { repairLines } from "./repair-lines.js";

interface Flags extends Pick<Options, "strategies" | "maxRisk" | "truncation" | "finishReason"> {
  schema?: string;
  lenient?: string | true;
  maxInputBytes: number;
  explain?: boolean;
  json?: boolean;
  lines?: boolean;
  field?: string;
  finishReasonField?: string;
}

const NAMES = STRATEGIES.join(", ");

const EXAMPLES = `
A repair that would lose data is refused, unless --truncation recover or --max-risk lossy
accepts it, or --json shows it.

Examples:
  echo "Sure! {name: 'Ada',}" | llmend repair
  llmend repair reply.txt --schema schema.json --explain
  llmend repair reply.txt --max-risk safe > data.json
  llmend repair cut-off.txt --truncation recover
  llmend repair replies.txt --lines > data.jsonl
  llmend repair log.jsonl --lines --field choices.0.message.content > repaired.jsonl`;

export function addRepair(program: Command): void {
  program
    .command("repair")
    .description("print the JSON that a model meant to write")
    .argument(...FILE)
    .option("--schema <file>", "a JSON Schema that guides the repair, and that the result must satisfy")
    .option("--strategies <a,b>", `the strategies that may make edits, from ${NAMES} (default: all)`, parseStrategies)
    .addOption(choice("--max-risk <risk>", "refuse a riskier repair; lossy accepts every loss", RISKS))
    .addOption(choice("--truncation <policy>", "what to do with output that is cut off", ["recover", "refuse"]))
    .option(...LENIENT_FLAG)
    .option(...FINISH_REASON)
    .addOption(
      new Option("--max-input-bytes <n>", "refuse a larger input, or with --lines a larger line or field")
        .argParser(wholeNumberParser(1, HIGHEST_MAX_INPUT_BYTES))
        .default(DEFAULT_MAX_INPUT_BYTES, "16 MiB"),
    )
    .option("--explain", "show each edit under its line, on standard error")
    .option("--json", "print the whole result, with its edits and errors")
    .option("--lines", "take one model output a line, and print one line for each")
    .option("--field <path>", "with --lines, repair this field of each JSON row, and keep the rest of the row")
    .option("--finish-reason-field <path>", "with --field, the field that says why the model stopped")
    .addHelpText("after", EXAMPLES)
    .action(repair);
}

function parseStrategies(list: string): string[] {
  const names = list.match(/[^,\s]+/g) ?? [];
  const unknown = names.find((name) => !STRATEGIES.some((known) => known === name));
  if (unknown) throw new InvalidArgumentError(`"${unknown}" is not one of ${NAMES}.`);
  return names;
}

async function repair(argument: string | undefined, flags: Flags): Promise<void> {
  const { schema: schemaPath, explain = false, json = false, lines, field, finishReasonField, ...rest } = flags;
  if (field !== undefined && !lines) throw new UsageError("--field needs --lines, with one JSON row on each line");
  if (finishReasonField !== undefined && field === undefined)
    throw new UsageError("--finish-reason-field needs --field");
  const { lenient, file } = lenientAndFile(flags.lenient, argument);
  const options = { ...rest, lenient };
  const { maxInputBytes } = options;
  const input = new Input(file);
  const schemaFile = schemaPath === undefined ? undefined : new Input(schemaPath);
  if (input.isStdin && schemaFile?.isStdin) {
    throw new UsageError("the schema and the model's output cannot both come from standard input");
  }
  const repairer = createRepairer(schemaFile && (await readSchema(schemaFile)), options, { isBare: !json });
  const fields = field === undefined ? undefined : { field, finishReasonField };
  if (lines) return repairLines(input, repairer, { maxInputBytes, explain, json, fields });

  const result = repairer(await input.text(maxInputBytes));
  if (!result.success) process.exitCode = EXIT_REFUSED;
  await say(describeOutcome(input.name, result, explain));
  if (json) for (const piece of resultDocument(result)) await print(piece);
  else if (result.success) await print(`${dataText(result.data)}\n`);
}

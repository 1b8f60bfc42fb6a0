import { type Command, Option } from "commander";
import { RISKS } from "../../repair/options.js";
import type { Options } from "../../repair/types.js";
import { EXIT_REFUSED, UsageError } from "../exit.js";
import { fileArgument, finishReasonOption, maxInputBytesOption, strategiesOption } from "../flags.js";
import { readSchema } from "../io/definitions.js";
import { Input } from "../io/input.js";
import { print, say } from "../io/output.js";
import { createRepairer } from "../repairer.js";
import { dataText, resultDocument } from "../report/json.js";
import { describeOutcome } from "../report/outcome.js";
import { repairLines } from "./repair-lines.js";

interface Flags extends Pick<Options, "strategies" | "maxRisk" | "truncation" | "finishReason"> {
  schema?: string;
  maxInputBytes: number;
  explain?: boolean;
  json?: boolean;
  lines?: boolean;
}

const EXAMPLES = `
A repair that would lose data is refused, unless --truncation recover or --max-risk lossy
accepts it, or --json shows it.

Examples:
  echo "Sure! {name: 'Ada',}" | llmend repair
  llmend repair reply.txt --schema schema.json --explain
  llmend repair reply.txt --max-risk safe > data.json
  llmend repair cut-off.txt --truncation recover
  llmend repair replies.txt --lines > data.jsonl`;

export function addRepair(program: Command): void {
  program
    .command("repair")
    .description("print the JSON that a model meant to write")
    .addArgument(fileArgument())
    .option("--schema <file>", "a JSON Schema that guides the repair, and that the result must satisfy")
    .addOption(strategiesOption())
    .addOption(new Option("--max-risk <risk>", "refuse a riskier repair; lossy accepts every loss").choices(RISKS))
    .addOption(
      new Option("--truncation <policy>", "what to do with output that is cut off").choices(["recover", "refuse"]),
    )
    .addOption(finishReasonOption())
    .addOption(maxInputBytesOption())
    .option("--explain", "show each edit under its line, on standard error")
    .option("--json", "print the whole result, with its edits and errors")
    .option("--lines", "take one model output a line, and print one line for each")
    .addHelpText("after", EXAMPLES)
    .action(repair);
}

async function repair(file: string | undefined, flags: Flags): Promise<void> {
  const { schema: schemaPath, explain = false, json = false, lines, ...options } = flags;
  const { maxInputBytes } = options;
  const input = new Input(file);
  const schemaFile = schemaPath === undefined ? undefined : new Input(schemaPath);
  if (input.isStdin && schemaFile?.isStdin) {
    throw new UsageError("the schema and the model's output cannot both come from standard input");
  }
  const repairer = createRepairer(schemaFile && (await readSchema(schemaFile)), options, { isBare: !json });
  if (lines) return repairLines(input, repairer, { maxInputBytes, explain, json });

  const result = repairer(await input.text(maxInputBytes));
  if (!result.success) process.exitCode = EXIT_REFUSED;
  await say(describeOutcome(input.name, result, explain));
  if (json) for (const piece of resultDocument(result)) await print(piece);
  else if (result.success) await print(`${dataText(result.data)}\n`);
}

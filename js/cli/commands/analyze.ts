import type { Command } from "commander";
import { analyzeInput } from "../../repair/api.js";
import { DEFAULT_MAX_INPUT_BYTES } from "../../repair/options.js";
import type { InputAnalysis } from "../../repair/types.js";
import { FILE } from "../flags.js";
import { Input, refuseTooLarge } from "../io/input.js";
import { print } from "../io/output.js";
import { Source } from "../report/source.js";
import { counted, paint, printable } from "../report/text.js";

const EXAMPLES = `
Examples:
  llmend analyze reply.txt
  llmend analyze --json < reply.txt`;

export function addAnalyze(program: Command): void {
  program
    .command("analyze")
    .description("list what is wrong with a model's output, without repairing it")
    .argument(...FILE)
    .option("--json", "print the analysis as JSON")
    .addHelpText("after", EXAMPLES)
    .action(analyze);
}

async function analyze(file: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const input = new Input(file);
  const text = await input.text(DEFAULT_MAX_INPUT_BYTES);
  if (text === undefined) return refuseTooLarge();
  const analysis = analyzeInput(text);
  const rows = json ? asJson(analysis) : asReport(new Source(input.name, text), analysis);
  await print(`${rows.join("\n")}\n`);
}

/**
 * Descriptions quote the input, so escape the control characters that `JSON.stringify` leaves. The value is the same.
 */
function asJson(analysis: InputAnalysis): string[] {
  return JSON.stringify(analysis, null, 2).split("\n").map(printable);
}

function asReport(source: Source, { isValidJson, hasFences, issues }: InputAnalysis): string[] {
  const rows = [...issues]
    .sort((one, other) => one.start - other.start)
    .map(({ type, description, start }) => {
      const place = paint("bold", `${source.place(start)}:`, process.stdout);
      return `${place} ${paint("yellow", `${type}:`, process.stdout)} ${printable(description)}`;
    });
  const validity = `${isValidJson ? "Valid JSON" : "Not valid JSON"}${hasFences ? ", in a code fence" : ""}`;
  return [...rows, issues.length === 0 ? `${validity}.` : `${validity}: ${counted(issues.length, "kind")} of issue.`];
}

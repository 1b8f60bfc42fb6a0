import type { Command } from "commander";
import { DEFAULT_MAX_INPUT_BYTES } from "../../repair/options.js";
import { rescueAsText } from "../../rescue/api.js";
import type { RescueResult } from "../../rescue/types.js";
import { EXIT_REFUSED, UsageError } from "../exit.js";
import { FILE, FINISH_REASON } from "../flags.js";
import { readTools } from "../io/definitions.js";
import { Input, refuseTooLarge } from "../io/input.js";
import { print, say } from "../io/output.js";
import { callList, rescueDocument } from "../report/json.js";
import { Source } from "../report/source.js";
import { errorLine } from "../report/text.js";

interface Flags {
  tools: string;
  finishReason?: string;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  llmend rescue reply.txt --tools tools.json
  llmend rescue --tools tools.json --finish-reason length --json < reply.txt`;

export function addRescue(program: Command): void {
  program
    .command("rescue")
    .description("print the tool calls that a model wrote as text")
    .argument(...FILE)
    .requiredOption("--tools <file>", "a JSON list of tool names, or of OpenAI or Anthropic tool definitions")
    .option(...FINISH_REASON)
    .option("--json", "print the whole result, with its edits, rejections, mentions, content and reasoning")
    .addHelpText("after", EXAMPLES)
    .action(rescue);
}

async function rescue(file: string | undefined, { tools: toolsPath, finishReason, json }: Flags): Promise<void> {
  const [input, toolsFile] = [new Input(file), new Input(toolsPath)];
  if (input.isStdin && toolsFile.isStdin) {
    throw new UsageError("the tools and the model's output cannot both come from standard input");
  }
  const tools = await readTools(toolsFile);
  const text = await input.text(DEFAULT_MAX_INPUT_BYTES);
  if (text === undefined) return refuseTooLarge();
  const result = rescueAsText(text, tools, { finishReason });
  const { calls } = result;
  if (calls.length === 0) {
    process.exitCode = EXIT_REFUSED;
    await say(reasons(new Source(input.name, text), result).map(errorLine));
  }
  if (json) await print(rescueDocument(result));
  else if (calls.length > 0) await print(`${callList(calls.map(({ tool, args, id }) => ({ tool, args, id })))}\n`);
}

function reasons(source: Source, { rejected, mentions }: RescueResult<string>): string[] {
  if (rejected.length === 0) {
    const explanations = mentions.map(
      ({ start, tool, message }) => `${source.place(start)}: ${tool} is only mentioned. ${message}`,
    );
    return ["the output has no tool call", ...explanations];
  }
  return rejected.map(({ start, reason, message }) => `${source.place(start)}: ${reason}: ${message}`);
}

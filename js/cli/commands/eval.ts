import { type Command, InvalidArgumentError } from "commander";
import { ABLATIONS } from "../../eval/run/ablations.js";
import { replayOption, withBackendFlags } from "../backend-flags.js";
import { choice, parseNumber } from "../flags.js";

const EXAMPLES = `
Examples:
  llmend eval list
  llmend eval run --backend-url http://127.0.0.1:11434 --model qwen3:4b \\
    --ablation reforged plain_loop bare --runs 5 --out rows.jsonl
  llmend eval run --simulate prose=0.2,textCall=0.3 --ablation reforged bare --out simulated.jsonl
  llmend eval report rows.jsonl --html report.html`;

const MODULE_FLAG = [
  "--scenarios-from <module>",
  "your own scenarios: a module whose default export lists them",
] as const;

const names = (list: string, earlier: string[] = []) => [...earlier, ...list.split(",").filter(Boolean)];

function parseRates(list: string): Record<string, number> {
  const rate = (item: string) => {
    const [, fault, value] = item.match(/^(\w+)=(.+)$/) ?? [];
    if (!fault || !value) throw new InvalidArgumentError("It must be like prose=0.2,textCall=0.3.");
    return [fault, parseNumber(value)];
  };
  return Object.fromEntries(names(list).map(rate));
}

/** Adds `llmend eval`. The harness is imported only when one of its commands runs. */
export function addEval(program: Command, extraFlags: string[] | undefined): void {
  const group = program
    .command("eval")
    .description("measure what a model gets right, with and without each guardrail")
    .addHelpText("after", EXAMPLES);

  group
    .command("list")
    .description("list the scenarios and the ablations")
    .option(...MODULE_FLAG)
    .action(async (flags) => (await import("../eval/list.js")).list(flags));

  const run = group
    .command("run")
    .description("run scenarios, and append a row for each run; the same command again goes on where it stopped")
    .requiredOption("--out <file>", "the rows, as JSON Lines")
    .option("--scenario <names...>", "scenarios or tags (default: the 26, or all of your own)", names)
    .option(...MODULE_FLAG)
    .option("--ablation <names...>", `from ${Object.keys(ABLATIONS).join(", ")} (default: reforged)`, names)
    .option("--runs <n>", "runs of each (default: 10)", parseNumber)
    .addOption(choice("--via <path>", "what guards the model (default: runner)", ["runner", "proxy"]))
    .option("--run-timeout <seconds>", "how long one run may take (default: 300)", parseNumber)
    .option("--transcripts <file>", "also append what was said in each run")
    .option("--dry-run", "say what is left to run, and run nothing")
    .option("--simulate [rates]", "a scripted model in place of a backend, with faults at these rates", parseRates);
  withBackendFlags(run, "the model; for llama-server, only its name in the rows")
    .optionsGroup("Sampling:")
    .option("--temperature <n>", "by default, the backend's own", parseNumber)
    .option("--max-tokens <n>", "the longest reply", parseNumber)
    .option("--seed <n>", "run N is sampled with this plus N (default: 0)", parseNumber)
    .addOption(choice("--tool-choice <choice>", "whether a call is forced", ["auto", "required"]))
    .addOption(choice("--think <level>", "Ollama's switch for thinking", ["true", "false", "low", "medium", "high"]))
    .addOption(replayOption())
    .option("--stream", "stream the replies")
    .action(async (flags) => (await import("../eval/run.js")).run({ extraFlags, ...flags }));

  group
    .command("report")
    .description("print the scores in files of rows, llmend's or Forge's")
    .argument("<files...>", "with -, standard input")
    .option("--html <file>", "write a dashboard that works offline")
    .option("--markdown <file>", "write the tables as Markdown")
    .option("--compact", "print one line for each configuration")
    .option("--progress", "print how many runs each configuration has")
    .option("--include-unfinished", "show configurations whose batch has not ended")
    .option("--retired <models...>", "models to leave out, which the dashboard can still show")
    .action(async (files, flags) => (await import("../eval/report.js")).report(files, flags));
}

#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { splitAtExtraFlags } from "./backend-flags.js";
import { addAnalyze } from "./commands/analyze.js";
import { addEval } from "./commands/eval.js";
import { addMcp } from "./commands/mcp.js";
import { addPlayground } from "./commands/playground.js";
import { addProxy } from "./commands/proxy.js";
import { addRepair } from "./commands/repair.js";
import { addReplay } from "./commands/replay.js";
import { addRescue } from "./commands/rescue.js";
import { EXIT_USAGE } from "./exit.js";
import { ReaderLeft, say } from "./io/output.js";
import { errorLine, printable } from "./report/text.js";

/** Filled in by the build. */
declare const PACKAGE_VERSION: string;

const EXAMPLES = `
Examples:
  llmend repair reply.txt --schema schema.json --explain
  echo "Sure! {name: 'Ada',}" | llmend repair
  llmend analyze reply.txt
  llmend rescue reply.txt --tools tools.json
  llmend proxy --backend-url http://127.0.0.1:8080 --backend llamaserver
  llmend replay record.jsonl
  llmend eval run --backend-url http://127.0.0.1:8080 --model local --out rows.jsonl
  llmend mcp
  llmend playground

Exit status: 0 on success, 1 on a refusal, 2 on wrong usage.`;

/** Removes the value from an "unknown option" error, since it may be a key, as in `--apikey=KEY` or `-kKEY`. */
const withoutValue = (error: string) => error.replace(/^(error: unknown option '(?:--[^=]*|-.)).*'/s, "$1'");

// Subcommands inherit these settings, so they are added afterwards.
const program = new Command("llmend")
  .description("Turns what a language model wrote into what it meant, or says exactly why it cannot.")
  .version(PACKAGE_VERSION)
  .addHelpText("after", EXAMPLES)
  .showHelpAfterError("Add --help to see the usage.")
  .configureOutput({ outputError: (text, write) => write(withoutValue(text).split("\n").map(printable).join("\n")) })
  // process.exit would drop output that a pipe has not taken yet.
  .exitOverride();
addRepair(program);
addAnalyze(program);
addRescue(program);
addMcp(program);
addPlayground(program);
const [args, extraFlags] = splitAtExtraFlags(process.argv);
addProxy(program, extraFlags);
addReplay(program);
addEval(program, extraFlags);

try {
  await program.parseAsync(args);
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE;
  } else if (!(error instanceof ReaderLeft)) {
    process.exitCode = EXIT_USAGE;
    await say([errorLine(error instanceof Error ? error.message : String(error))]);
  }
}

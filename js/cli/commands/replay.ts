import { type Command, InvalidArgumentError, Option } from "commander";
import { fragmentOf } from "../../playground/link.js";
import { demandOf, modelReplies, workspaceOf } from "../../playground/record.js";
import { EXIT_REFUSED, UsageError } from "../exit.js";
import { wholeNumberParser } from "../flags.js";
import { Input } from "../io/input.js";
import { print, say } from "../io/output.js";
import { type Entry, recordsIn } from "../replay/read.js";
import { reportOf } from "../replay/report.js";
import { verdictOn } from "../replay/verdict.js";
import { counted, printable } from "../report/text.js";
import { PLAYGROUND_URL } from "./playground.js";

interface Flags {
  json?: boolean;
  link?: string;
  reply?: number;
  playgroundUrl?: URL;
}

const EXAMPLES = `
Examples:
  llmend replay record.jsonl
  llmend replay record.jsonl --link 3    # the request on line 3, in the playground

Exit status: 0 if every request ends as it was recorded, 1 if any differs, 2 on wrong usage or if none was compared.`;

export function addReplay(program: Command): void {
  program
    .command("replay")
    .description("judge the requests in a proxy's record again, with no backend")
    .argument("<file>", "what llmend proxy --record wrote; with -, standard input")
    .addOption(new Option("--json", "print a line of JSON for each request").conflicts("link"))
    .option("--link <request>", "print a playground link for one request, by its line or its id")
    .option("--reply <n>", "which of that request's replies (default: 1)", wholeNumberParser(1, 2 ** 31))
    .option("--playground-url <url>", `where the playground is (default: ${PLAYGROUND_URL})`, parseUrl)
    .addHelpText("after", EXAMPLES)
    .action((file: string, flags: Flags) => {
      if (flags.link !== undefined) return printLink(new Input(file), flags);
      if (flags.reply || flags.playgroundUrl) throw new UsageError("--reply and --playground-url need --link");
      return replay(new Input(file), flags);
    });
}

function parseUrl(text: string): URL {
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new InvalidArgumentError("It must start with http:// or https://.");
}

async function replay(input: Input, { json }: Flags): Promise<void> {
  const counts = { same: 0, differs: 0, skipped: 0 };
  for await (const entry of recordsIn(input, () => counts.skipped++)) {
    const { line, id, time } = entry;
    const verdict = await verdictOn(entry).catch((error) => {
      throw new UsageError(`${input.name}, line ${line}: ${error.message}`);
    });
    counts[verdict.verdict] += 1;
    if (verdict.verdict === "differs") process.exitCode = EXIT_REFUSED;
    const rows = json ? [printable(JSON.stringify({ line, id, time, ...verdict }))] : reportOf(entry, verdict);
    await print(`${rows.join("\n")}\n`);
  }
  const { same, differs, skipped } = counts;
  const total = same + differs + skipped;
  if (total === 0) throw new UsageError(`${input.name} holds no request`);
  await say([`${counted(total, "request")}: ${same} the same, ${differs} different, ${skipped} skipped`]);
  if (skipped === total) throw new UsageError(`${input.name} holds no request that can be compared`);
}

/** Prints a playground link. It defaults to the first reply, since later ones are retries after its fault. */
async function printLink(input: Input, { link = "", reply: number = 1, playgroundUrl }: Flags): Promise<void> {
  const entry = await find(input, link);
  const place = `${input.name}, line ${entry.line}`;
  if (entry.omitted) throw new UsageError(`${place}: it holds no reply, since ${entry.omitted}`);
  const demand = await demandOf(entry);
  const replies = await modelReplies(entry, demand);
  const reply = replies[number - 1];
  if (!reply)
    throw new UsageError(
      `${place}: the model replied ${counted(replies.length, "time")}, so there is no reply ${number}`,
    );
  await print(`${new URL(await fragmentOf(workspaceOf(reply, demand)), playgroundUrl ?? PLAYGROUND_URL)}\n`);
  await say([
    `This is reply ${number} of ${replies.length}.`,
    ...(reply.calls.length > 0 ? ["The calls that the server parsed are shown in <tool_call> tags."] : []),
    ...(playgroundUrl ? [] : ["It opens while llmend playground is running."]),
  ]);
}

async function find(input: Input, request: string): Promise<Entry> {
  for await (const entry of recordsIn(input)) if (entry.id === request || String(entry.line) === request) return entry;
  throw new UsageError(`${input.name} has no request with the line or id ${request}`);
}

import type { Command } from "commander";
import { ProxyServer } from "../../node/proxy-server.js";
import type { ProxyServerOptions } from "../../node/types.js";
import { replayOption, withBackendFlags, withFlagNames } from "../backend-flags.js";
import { EXIT_REFUSED, EXIT_USAGE } from "../exit.js";
import { choice, parseNumber } from "../flags.js";
import { say } from "../io/output.js";
import { requestLine } from "../report/request-line.js";
import { errorLine, printable } from "../report/text.js";

const EXAMPLES = `
In front of a server that is running:
  llmend proxy --backend-url http://127.0.0.1:8080 --backend llamaserver
  llmend proxy --backend-url http://127.0.0.1:11434 --backend ollama

With a server that llmend starts and stops:
  llmend proxy --backend llamaserver --gguf model.gguf
  llmend proxy --backend vllm --model-path Qwen/Qwen3-4B --extra-flags --enable-auto-tool-choice --tool-call-parser hermes`;

const collect = (origin: string, earlier: string[] = []) => [...earlier, origin];

export function addProxy(program: Command, extraFlags: string[] | undefined): void {
  const command = program
    .command("proxy")
    .description("serve OpenAI's and Anthropic's APIs in front of a model, with its tool calls and JSON mended");
  withBackendFlags(command, "needed to manage Ollama; overrides the request for vLLM and Anthropic")
    .option("--serialize", "one request at a time (default, if llmend starts the server)")
    .option("--no-serialize", "requests at once")
    .optionsGroup("Guardrails:")
    .option("--max-retries <n>", "retries for each request (default: 3)", parseNumber)
    .option("--max-tool-errors <n>", "retries after invalid arguments (default: 2)", parseNumber)
    .option("--no-rescue", "leave calls that are written as text")
    .option("--no-repair", "send faulty arguments back to the model, and mend none")
    .option("--inject-respond-tool", "give the model a tool to speak with, and retry prose")
    .addOption(choice("--bare-text <policy>", "retry makes prose a fault when there are tools", ["accept", "retry"]))
    .addOption(replayOption())
    .option("--observe", "change and retry nothing; log what would have been done")
    .optionsGroup("Server:")
    .option("--host <address>", "where to listen (default: 127.0.0.1)")
    .option("--port <n>", "the port to listen on (default: 8081)", parseNumber)
    .option("--cors-origin <origin>", "an origin that may call from a browser; repeatable", collect)
    .option("--max-body-bytes <n>", "refuse a larger request (default: 32 MiB)", parseNumber)
    .option("-v, --verbose", "log what the model wrote, where it was mended or retried")
    .addHelpText("after", EXAMPLES)
    .action((flags: ProxyServerOptions) => serve({ ...flags, extraFlags: extraFlags ?? flags.extraFlags }));
}

async function serve(options: ProxyServerOptions): Promise<void> {
  let isStopping = false;
  try {
    const onCrash =
      options.backendUrl === undefined ? (message: string) => say(crashLines(message, options)) : undefined;
    const server = new ProxyServer({ ...options, onCrash, onEvent: (event) => say([requestLine(event)]) });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(signal, () => {
        // A second signal exits at once. A server that llmend started still ends with this process.
        if (isStopping) process.exit(EXIT_REFUSED);
        isStopping = true;
        server.stop();
      });
    }
    if (!options.backendUrl) await say([`Starting ${options.backend}…`]);
    await server.start();
    await say([`llmend proxy is listening on ${printable(server.url)}`]);
  } catch (error) {
    if (isStopping) return;
    process.exitCode = error instanceof TypeError ? EXIT_USAGE : EXIT_REFUSED;
    const [first = "", ...output] = (error as Error).message.split("\n");
    const hint = options.backend || options.backendUrl ? [] : [EXAMPLES];
    await say([errorLine(withFlagNames(first)), ...output.map(printable), ...hint]);
  }
}

/** The server's output may quote a prompt, so it is shown only with --verbose. */
function crashLines(message: string, { verbose }: ProxyServerOptions): string[] {
  const [ending = "", output = ""] = message.split(" Its last output:\n");
  const rest = verbose ? output.split("\n").map(printable) : ["With --verbose, its last output is shown."];
  return [errorLine(`${ending} The next request starts it again.`), ...rest];
}

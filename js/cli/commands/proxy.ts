import type { Command } from "commander";
import { ProxyServer } from "../../node/proxy-server.js";
import type { ProxyServerOptions } from "../../node/types.js";
import { replayOption, withBackendFlags, withFlagNames } from "../backend-flags.js";
import { EXIT_REFUSED, EXIT_USAGE } from "../exit.js";
import { choice, parseNumber } from "../flags.js";
import { PROXY_LOGS, type ProxyLog } from "../report/proxy-log.js";

const EXAMPLES = `
In front of a server that is running:
  llmend proxy --backend-url http://127.0.0.1:8080
  llmend proxy --backend-url http://127.0.0.1:11434 --host 0.0.0.0 --api-key-file keys.txt

With a server that llmend starts and stops:
  llmend proxy --backend llamaserver --gguf model.gguf
  llmend proxy --backend vllm --model-path Qwen/Qwen3-4B --extra-flags --enable-auto-tool-choice --tool-call-parser hermes`;

const UNDETECTED =
  "The backend is not answering yet, or does not say what it is. Until it does, it is taken for openai. Pass --backend to name it.";

interface Flags extends ProxyServerOptions {
  /** Commander's name for `--no-auth`. */
  auth: boolean;
  logFormat?: keyof typeof PROXY_LOGS;
}

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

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
    .option("--api-key <key>", 'a key for callers, or "KEY name=NAME"; repeatable (default: $LLMEND_API_KEY)', collect)
    .option("--api-key-file <file>", "keys for callers, one a line")
    .option("--no-auth", "let anyone who reaches --host use the backend's key")
    .option("--allow-host <name>", "a Host to accept, besides localhost and IP addresses; repeatable", collect)
    .option("--cors-origin <origin>", "an origin that may call from a browser; repeatable", collect)
    .option("--max-body-bytes <n>", "refuse a larger request (default: 32 MiB)", parseNumber)
    .addOption(choice("--log-format <format>", "how to write the log (default: logfmt)", Object.keys(PROXY_LOGS)))
    .option("-v, --verbose", "log what the model wrote, where it was mended or retried")
    .option("--record <file>", "append each request and its replies to a file, for llmend replay")
    .option("--record-only-faults", "record only the requests that were mended or failed")
    .addHelpText("after", EXAMPLES)
    .action(({ auth, logFormat = "logfmt", ...flags }: Flags) =>
      serve({ ...flags, noAuth: !auth, extraFlags: extraFlags ?? flags.extraFlags }, PROXY_LOGS[logFormat]),
    );
}

async function serve(options: ProxyServerOptions, log: ProxyLog): Promise<void> {
  let isStopping = false;
  let isBackendKnown = options.backend !== undefined;
  try {
    const server = new ProxyServer({
      ...options,
      onCrash: options.backendUrl === undefined ? (message) => logCrash(message, options, log) : undefined,
      onWarning: options.backendUrl === undefined ? (message) => log.error(withFlagNames(message)) : undefined,
      onDetect(backend) {
        isBackendKnown = true;
        log.info(`Detected the backend: ${backend}. Pass --backend to choose another.`);
      },
      onEvent: log.request,
      onRecordError: ({ message }) => log.error(message),
    });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(signal, () => {
        // A second signal exits at once. A server that llmend started still ends with this process.
        if (isStopping) process.exit(EXIT_REFUSED);
        isStopping = true;
        server.stop();
      });
    }
    if (!options.backendUrl) await log.info(`Starting ${options.backend}…`);
    await server.start();
    if (!isBackendKnown) await log.info(UNDETECTED);
    await log.info(`llmend proxy is listening on ${server.url}`);
  } catch (error) {
    if (isStopping) return;
    process.exitCode = error instanceof TypeError ? EXIT_USAGE : EXIT_REFUSED;
    const [first = "", ...output] = (error as Error).message.split("\n");
    const hint = options.backend || options.backendUrl ? [] : EXAMPLES.split("\n");
    await log.error(withFlagNames(first), [...output, ...hint]);
  }
}

/** The server's output may quote a prompt, so it is shown only with --verbose. */
function logCrash(message: string, { verbose }: ProxyServerOptions, log: ProxyLog): Promise<void> {
  const [ending = "", output = ""] = message.split(" Its last output:\n");
  const details = verbose ? output.split("\n") : ["With --verbose, its last output is shown."];
  return log.error(`${ending} The next request starts it again.`, details);
}

// The flags that say where a model is, which `proxy` and `eval run` share.
import type { Command } from "commander";
import { BACKENDS, REPLAY_POLICIES } from "../client/options.js";
import { BUDGET_MODES } from "../proxy/options.js";
import { choice, parseNumber } from "./flags.js";

const EXTRA_FLAGS = "--extra-flags";

/** Everything after `--extra-flags` goes to the backend, even a flag that llmend has too. */
export function splitAtExtraFlags(argv: string[]): [own: string[], extra?: string[]] {
  const place = argv[2] === "proxy" || argv[2] === "eval" ? argv.indexOf(EXTRA_FLAGS) : -1;
  return place < 0 ? [argv] : [argv.slice(0, place), argv.slice(place + 1)];
}

export const replayOption = () =>
  choice("--reasoning-replay <policy>", "reasoning to send back to the model", REPLAY_POLICIES);

export function withBackendFlags(command: Command, modelHelp: string): Command {
  return command
    .optionsGroup("Backend:")
    .option("--backend-url <url>", "a server that is running; without it, llmend starts one")
    .addOption(choice("--backend <name>", "what the server is (default: detected, with a URL)", Object.keys(BACKENDS)))
    .option("--model <name>", modelHelp)
    .option("--gguf <file>", "the model, to start llama-server or llamafile")
    .option("--model-path <path>", "the model, to start vLLM")
    .option("--backend-port <n>", "the backend's port (default: 8080, or 11434 for Ollama)", parseNumber)
    .option("--backend-api-key <key>", "a key for the backend (default: $LLMEND_BACKEND_API_KEY)")
    .option("--backend-timeout <seconds>", "how long the backend may be silent (default: 300)", parseNumber)
    .addOption(choice("--backend-capability <kind>", "prompt, if the template has no tools", ["native", "prompt"]))
    .addOption(choice("--budget-mode <mode>", "how a started server's context window is chosen", BUDGET_MODES))
    .option("--budget-tokens <n>", "the context window", parseNumber)
    .option(`${EXTRA_FLAGS} <flags...>`, "the rest of the line goes to the server that is started");
}

/** Rewrites option names in an error as flags, such as `backendUrl` to --backend-url. `flags` has the exceptions. */
export function withFlagNames(message: string, flags = new Map<string, string>()): string {
  const flagOf = (name: string) => flags.get(name) ?? `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
  return message.replace(/`([a-z][a-zA-Z]*)`/g, (_, name) => flagOf(name));
}

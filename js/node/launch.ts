// Checks the options of a server that llmend starts, and builds its command line.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { checkIsObject, checkOptions, ofType, oneOf, type Rule, rules, wholeNumber } from "../arguments.js";
import { BACKENDS, CHECKED_APART, LLAMA_CPP } from "../client/options.js";
import { BUDGET_MODES, PORT, TOKENS } from "../proxy/options.js";
import type { LaunchOptions, ManagedBackend, ServerOptions } from "./types.js";

export const MANAGED: ManagedBackend[] = ["llamaserver", "llamafile", "ollama", "vllm"];
const TEXT: Rule = ["a string that is not empty", (value) => typeof value === "string" && value !== ""];

export const LAUNCH_RULES = rules<LaunchOptions>({
  gguf: TEXT,
  modelPath: TEXT,
  extraFlags: CHECKED_APART,
  cacheTypeK: TEXT,
  cacheTypeV: TEXT,
  nSlots: wholeNumber(1),
  kvUnified: ofType("boolean"),
  onCrash: ofType("function"),
  onWarning: ofType("function"),
});

export const SERVER_RULES = new Map([
  ...rules<Omit<ServerOptions, keyof LaunchOptions>>({
    backend: oneOf(MANAGED),
    model: ofType("string"),
    backendPort: PORT,
    backendCapability: oneOf(["native", "prompt"]),
    backendApiKey: CHECKED_APART,
    budgetMode: oneOf(BUDGET_MODES),
    budgetTokens: TOKENS,
  }),
  ...LAUNCH_RULES,
]);

const TAKEN_BY: Record<keyof LaunchOptions, ManagedBackend[]> = {
  gguf: LLAMA_CPP,
  modelPath: ["vllm"],
  extraFlags: [...LLAMA_CPP, "vllm"],
  cacheTypeK: LLAMA_CPP,
  cacheTypeV: LLAMA_CPP,
  nSlots: LLAMA_CPP,
  kvUnified: LLAMA_CPP,
  onCrash: MANAGED,
  onWarning: MANAGED,
};
const NEEDS = { llamaserver: "gguf", llamafile: "gguf", vllm: "modelPath", ollama: "model" } as const;

/** The flags that llmend sets itself and refuses in `extraFlags`, keyed by the advice that the error gives. */
const RESERVED: Record<string, string[]> = {
  "the server stays on 127.0.0.1": ["--host"],
  "use `backendPort`": ["--port"],
  "use `gguf` or `modelPath`": ["-m", "--model", "-mu", "--model-url", "-hf", "-hfr", "--hf-repo", "-hff", "--hf-file"],
  'use `budgetMode` "manual" and `budgetTokens`': ["-c", "--ctx-size", "--max-model-len"],
};

/** Normalises a flag. llama-server and vLLM both accept `_` for `-`, and `=` before a value. */
const flagName = (argument: string) => argument.split("=")[0]?.replaceAll("_", "-") ?? "";

export function checkServerOptions(options: ServerOptions): void {
  checkIsObject(options);
  checkOptions({ ...options, backend: options.backend ?? null }, SERVER_RULES);
  const { backend, budgetMode, budgetTokens, extraFlags = [] } = options;
  // The flags may hold an API key, so the error does not show them.
  if (!Array.isArray(extraFlags) || extraFlags.some((flag) => typeof flag !== "string")) {
    throw new TypeError("`extraFlags` must be a list of strings");
  }
  for (const [name, backends] of Object.entries(TAKEN_BY)) {
    const isGiven = options[name as keyof LaunchOptions] !== undefined;
    if (isGiven && !backends.includes(backend)) throw new TypeError(`\`${name}\` is not for the backend "${backend}"`);
  }
  if (!options[NEEDS[backend]]) {
    throw new TypeError(
      `\`${NEEDS[backend]}\` is required to manage "${backend}". For a running server, pass \`backendUrl\``,
    );
  }
  if (BACKENDS[backend].isNativeOnly && options.backendCapability === "prompt") {
    throw new TypeError(`\`backendCapability\` must be "native" for the backend "${backend}"`);
  }
  if ((budgetMode === "manual") !== (budgetTokens !== undefined)) {
    throw new TypeError('`budgetMode` "manual" and `budgetTokens` go together, for a server that llmend starts');
  }
  for (const [instead, flags] of Object.entries(RESERVED)) {
    const flag = extraFlags.map(flagName).find((name) => flags.includes(name));
    if (flag) throw new TypeError(`\`extraFlags\` must not have ${flag}: ${instead}`);
  }
}

export function portOf({ backend, backendPort }: ServerOptions): number {
  return backendPort ?? (backend === "ollama" ? 11434 : 8080);
}

/** The model's name. For vLLM without `model` it is `undefined`, since only the server knows it. */
export function modelOf({ model, gguf }: ServerOptions): string | undefined {
  return model || (gguf && basename(gguf));
}

/** How many slots the context window is divided among. By default, llama-server's slots share one window. */
export function separateSlots({ nSlots, kvUnified, extraFlags = [] }: ServerOptions): number {
  const words = extraFlags.flatMap((flag) =>
    flag.includes("=") ? [flagName(flag), flag.split("=")[1]] : flagName(flag),
  );
  if (kvUnified || words.includes("-kvu") || words.includes("--kv-unified")) return 1;
  const place = words.findLastIndex((word) => word === "-np" || word === "--parallel");
  return Math.max(1, (place >= 0 ? Number(words[place + 1]) : nSlots) || 1);
}

const flag = (name: string, value: string | number | undefined) => (value === undefined ? [] : [name, String(value)]);

/** The program and its arguments. */
export function commandOf(options: ServerOptions, contextSize: number | undefined): [string, ...string[]] {
  const { backend, gguf = "", modelPath = "", extraFlags = [] } = options;
  const port = flag("--port", portOf(options));
  if (backend === "vllm") {
    const isNamed = extraFlags.some((it) => flagName(it) === "--served-model-name");
    const name = flag("--served-model-name", isNamed ? undefined : options.model || undefined);
    // vLLM would otherwise listen on every interface.
    const host = flag("--host", "127.0.0.1");
    const window = flag("--max-model-len", contextSize);
    return ["vllm", "serve", modelPath, ...port, ...host, ...name, ...extraFlags, ...window];
  }
  if (!statSync(gguf, { throwIfNoEntry: false })?.isFile()) throw new TypeError(`\`gguf\` names no file: ${gguf}`);
  const program: [string, ...string[]] = backend === "llamafile" ? llamafileBeside(gguf) : ["llama-server"];
  return [
    ...program,
    ...["-m", gguf, "-ngl", "999", ...port],
    ...(options.backendCapability === "prompt" ? [] : ["--jinja"]),
    ...flag("--cache-type-k", options.cacheTypeK),
    ...flag("--cache-type-v", options.cacheTypeV),
    ...flag("--parallel", options.nSlots),
    ...(options.kvUnified ? ["--kv-unified"] : []),
    ...extraFlags,
    ...flag("-c", contextSize),
  ];
}

function llamafileBeside(gguf: string): [string, ...string[]] {
  const folder = resolve(dirname(gguf));
  const names = readdirSync(folder).filter((name) => name.startsWith("llamafile-"));
  // Sort numerically, so that version 0.10 comes after 0.9.
  const last = names.sort(new Intl.Collator("en", { numeric: true }).compare).at(-1);
  if (!last) throw new TypeError(`\`gguf\` needs a program named llamafile-* beside it, and ${folder} has none`);
  // Up to 0.9, llamafile opens a browser without `--nobrowser`. From 0.10 it opens none, and quits if given the flag.
  const opensBrowser = /^llamafile-v?0\.\d(?!\d)/.test(last);
  return [resolve(folder, last), "--server", ...(opensBrowser ? ["--nobrowser"] : [])];
}

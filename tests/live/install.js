// Puts programs and small models into the cache. What is there already is left alone.
import { execFileSync } from "node:child_process";
import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { cacheRoot } from "../../scripts/run.js";

export const home = join(cacheRoot, "live");
const QUANTISATION = "Q8_0";
const MODEL_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"];
const CONVERTER_NEEDS = ["gguf==0.19.0", "safetensors==0.8.0", "ml_dtypes==0.7.0"];

// Each has a prefix of its own: in a shared one, Ollama loads llama.cpp's libggml and hangs.
const PACKAGES = { "llama.cpp": "9222", ollama: "0.24.0", nginx: "1.30.0", nodejs: "26.10.0", python: "3.13" };
const HAS_GPU_BUILDS = ["llama.cpp", "ollama"];

export function program(name, command = name) {
  const prefix = join(home, `${name}-${PACKAGES[name]}`);
  const path = join(prefix, "bin", command);
  if (existsSync(path)) return path;
  const packages = [
    "--override-channels",
    "--channel",
    "conda-forge",
    `${name}=${PACKAGES[name]}${HAS_GPU_BUILDS.includes(name) ? "=cpu*" : ""}`,
  ];
  try {
    execFileSync("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, ...packages], { stdio: "inherit" });
  } catch (cause) {
    if (cause.code !== "ENOENT") throw cause;
    throw new Error(`Installing ${name} needs micromamba. To use servers of your own, see CONTRIBUTING.md.`, { cause });
  }
  return path;
}

/** The model as a GGUF file. The first time, `convert` writes that from a folder with the repository's `files`. */
async function modelFile(repository, files, convert) {
  const gguf = join(home, `${basename(repository)}-${QUANTISATION}.gguf`);
  if (existsSync(gguf)) return gguf;
  console.error(`Downloading ${repository} (about 720 MB) into ${home}. This happens once.`);
  const weights = join(home, "weights");
  rmSync(weights, { recursive: true, force: true });
  mkdirSync(weights, { recursive: true });
  for (const file of files) {
    const url = `${process.env.HF_ENDPOINT ?? "https://huggingface.co"}/${repository}/resolve/main/${file}`;
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    await pipeline(response.body, createWriteStream(join(weights, file)));
  }
  convert(weights, `${gguf}.part`);
  renameSync(`${gguf}.part`, gguf);
  rmSync(weights, { recursive: true });
  return gguf;
}

/** `ollama` runs that command against a server, which does the conversion. */
export const smolFile = (ollama) =>
  modelFile("HuggingFaceTB/SmolLM2-360M-Instruct", MODEL_FILES, (weights, output) => {
    createModel(ollama, "unquantised", `FROM ${weights}`);
    const [, converted] = ollama("show", "unquantised", "--modelfile").match(/^FROM (.+)$/m);
    // Without the override, llama.cpp splits text into the wrong tokens.
    const args = ["--override-kv", "tokenizer.ggml.pre=str:smollm", converted, output, QUANTISATION];
    execFileSync(program("llama.cpp", "llama-quantize"), args, { stdio: "pipe" });
    ollama("rm", "unquantised");
  });

export const graniteFile = () =>
  modelFile("ibm-granite/granite-4.0-350m", [...MODEL_FILES, "chat_template.jinja"], (weights, output) => {
    const python = (...args) => execFileSync(program("python"), args, { stdio: "inherit" });
    python("-m", "pip", "install", "--quiet", ...CONVERTER_NEEDS);
    python(fileURLToPath(new URL("granite.py", import.meta.url)), weights, output);
  });

export function createModel(ollama, name, modelfile) {
  writeFileSync(join(home, "Modelfile"), modelfile);
  ollama("create", name, "--file", join(home, "Modelfile"));
}

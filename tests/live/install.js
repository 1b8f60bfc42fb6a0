// Puts programs and small models into the cache. What is there already is left alone.
import { execFileSync } from "node:child_process";
import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { cacheRoot } from "../../scripts/run.js";

export const home = join(cacheRoot, "live");
const MODEL = "SmolLM2-360M-Instruct";
const QUANTISATION = "Q8_0";
const MODEL_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"];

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
    throw new Error(`Installing ${name} needs micromamba. To use servers of your own, see docs/clients.md.`, { cause });
  }
  return path;
}

async function download(folder) {
  mkdirSync(folder, { recursive: true });
  for (const file of MODEL_FILES) {
    const url = `${process.env.HF_ENDPOINT ?? "https://huggingface.co"}/HuggingFaceTB/${MODEL}/resolve/main/${file}`;
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    await pipeline(response.body, createWriteStream(join(folder, file)));
  }
}

/** `ollama` runs that command against a server. It does the conversion, which would otherwise need Python. */
export async function modelFile(ollama) {
  const gguf = join(home, `${MODEL}-${QUANTISATION}.gguf`);
  if (existsSync(gguf)) return gguf;
  console.error(`Downloading ${MODEL} (730 MB) into ${home}. This happens once.`);
  const weights = join(home, "weights");
  await download(weights);
  createModel(ollama, "unquantised", `FROM ${weights}`);
  const [, converted] = ollama("show", "unquantised", "--modelfile").match(/^FROM (.+)$/m);
  // Without the override, llama.cpp splits text into the wrong tokens.
  const args = ["--override-kv", "tokenizer.ggml.pre=str:smollm", converted, `${gguf}.part`, QUANTISATION];
  execFileSync(program("llama.cpp", "llama-quantize"), args, { stdio: "pipe" });
  renameSync(`${gguf}.part`, gguf);
  ollama("rm", "unquantised");
  rmSync(weights, { recursive: true });
  return gguf;
}

export function createModel(ollama, name, modelfile) {
  writeFileSync(join(home, "Modelfile"), modelfile);
  ollama("create", name, "--file", join(home, "Modelfile"));
}

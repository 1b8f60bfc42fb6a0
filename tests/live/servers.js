// Starts the servers on free ports, and stops them again.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createModel, graniteFile, home, program, smolFile } from "./install.js";

const READY_WITHIN_MS = 180_000;
export const template = (name) => fileURLToPath(new URL(`templates/${name}`, import.meta.url));
const children = [];

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function start(name, readyUrl, command, args, env) {
  const logPath = join(home, `${name}.log`);
  const log = openSync(logPath, "w");
  const child = spawn(command, args, { env, stdio: ["ignore", log, log] });
  children.push(child);
  for (const deadline = Date.now() + READY_WITHIN_MS; child.exitCode === null && Date.now() < deadline; ) {
    if ((await fetch(readyUrl).catch(() => {}))?.ok) return;
    await sleep(200);
  }
  throw new Error(`${name} did not start:\n${readFileSync(logPath, "utf8").slice(-2000)}`);
}

async function startLlama(name, ...flags) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const args = ["--port", port, "-t", 1, "-c", 2048, "-np", 1, ...flags].map(String);
  await start(name, `${url}/health`, program("llama.cpp", "llama-server"), args);
  return url;
}

/** For a router, which then serves the model as `plain`. */
function folderWith(gguf) {
  const folder = join(home, "router");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  symlinkSync(gguf, join(folder, "plain.gguf"));
  return folder;
}

/** Returns its host, and a function that runs its command. */
async function startOllama() {
  mkdirSync(home, { recursive: true });
  const host = `127.0.0.1:${await freePort()}`;
  const env = {
    ...process.env,
    HOME: home,
    OLLAMA_HOST: host,
    OLLAMA_MODELS: join(home, "models"),
    OLLAMA_NO_CLOUD: "1",
  };
  await start("ollama", `http://${host}/api/version`, program("ollama"), ["serve"], env);
  // Its spinner fills megabytes.
  const options = { env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 };
  const ollama = (...args) => execFileSync(program("ollama"), args, options);
  return { host, ollama };
}

function addModel(ollama, name, gguf, templateFile) {
  const text = readFileSync(template(templateFile), "utf8");
  createModel(ollama, name, `FROM ${gguf}\nPARAMETER num_thread 1\nTEMPLATE """${text}"""`);
}

/** Both servers with Granite 4.0 350M, which was trained to call tools. Returns variables, as `startServers` does. */
export async function startGraniteServers() {
  const gguf = await graniteFile();
  const { host, ollama } = await startOllama();
  addModel(ollama, "granite", gguf, "granite.gotmpl");
  return {
    LLMEND_GGUF: gguf,
    LLMEND_LLAMA_URL: await startLlama("llama", "-m", gguf),
    LLMEND_OLLAMA_URL: `http://${host}`,
    LLMEND_OLLAMA_MODEL: "granite",
  };
}

/** The tests' servers, with SmolLM2. Returns the variables that tell the tests where they are. */
export async function startServers() {
  const { host, ollama } = await startOllama();
  const gguf = await smolFile(ollama);
  addModel(ollama, "smol", gguf, "tools.gotmpl");
  addModel(ollama, "smol-plain", gguf, "plain.gotmpl");
  return {
    LLMEND_GGUF: gguf,
    LLMEND_LLAMA_URL: await startLlama("llama", "-m", gguf, "--chat-template-file", template("tools.jinja")),
    LLMEND_LLAMA_PLAIN_URL: await startLlama("llama-plain", "-m", gguf, "--chat-template", "chatml"),
    LLMEND_LLAMA_ROUTER_URL: await startLlama(
      "llama-router",
      "--models-dir",
      folderWith(gguf),
      "--chat-template",
      "chatml",
    ),
    LLMEND_OLLAMA_URL: `http://${host}`,
    LLMEND_OLLAMA_MODEL: "smol",
    LLMEND_OLLAMA_PLAIN_MODEL: "smol-plain",
  };
}

export async function stopServers() {
  const running = children.splice(0).filter((child) => child.exitCode === null && child.signalCode === null);
  await Promise.all(running.map((child) => child.kill() && once(child, "exit")));
}

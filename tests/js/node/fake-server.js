// Stands in for llama-server, llamafile and vLLM. It notes each launch in $FAKE_LOG, and $FAKE_MODE makes it misbehave.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { bodyOf } from "../proxy/model.js";

const [args, { FAKE_LOG, FAKE_MODE }] = [process.argv.slice(2), process.env];
const flag = (name) => (args.includes(name) ? Number(args[args.indexOf(name) + 1]) : undefined);
const worker = spawn("sleep", ["120"], { stdio: "ignore" });
appendFileSync(FAKE_LOG, `${JSON.stringify({ args, pids: [process.pid, worker.pid] })}\n`);
if (FAKE_MODE === "crash") {
  console.error(`out of memory with ${args.join(" ")}`);
  process.exit(3);
}

const total = flag("-c") ?? flag("--max-model-len") ?? 8192;
const window = FAKE_MODE === "no-window" ? undefined : total / (flag("--parallel") ?? 1);
const readyAt = Date.now() + (FAKE_MODE === "never-ready" ? 1e9 : 100);

createServer(async (request, response) => {
  if (Date.now() < readyAt) return response.writeHead(503).end('{"error":{"message":"Loading model"}}');
  if (request.url === "/props") return response.end(JSON.stringify({ default_generation_settings: { n_ctx: window } }));
  if (request.url === "/v1/models")
    return response.end(JSON.stringify({ data: [{ id: "served", max_model_len: window }] }));
  const { model, stream } = await json(request);
  response.end(bodyOf(`I am ${model}.`, request.url, stream).join(""));
}).listen(flag("--port"), "127.0.0.1");

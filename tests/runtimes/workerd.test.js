// The packed tarball in real workerd, bundled as Wrangler does it: the `workerd` condition, and .wasm files as modules.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import OpenAI from "openai";
import { emptyProject, programs } from "../package/support.js";
import { assertSameOutcomes, ENTRIES, serve, stagedProject } from "./support.js";

const project = stagedProject();
// The binary itself. Its command is a wrapper that would leave it running.
const WORKERD = createRequire(programs)("workerd").default;

/** Returns its URL. It can reach nothing but this machine. */
async function startWorker(t, contents, { date = "2026-12-01", variables = {} } = {}) {
  const folder = emptyProject();
  await build({
    stdin: { contents, resolveDir: project },
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    loader: { ".wasm": "copy" },
    outfile: join(folder, "worker.js"),
  });
  const binaries = readdirSync(folder).filter((name) => name.endsWith(".wasm"));
  const modules = binaries.map((name) => `, (name = "${name}", wasm = embed "${name}")`).join("");
  const bindings = Object.entries(variables).map(([name, text]) => `(name = "${name}", text = "${text}")`);
  const config = `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (compatibilityDate = "${date}", bindings = [${bindings}],
          modules = [(name = "worker.js", esModule = embed "worker.js")${modules}])),
        (name = "internet", network = (allow = ["local"])),
      ],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`;
  writeFileSync(join(folder, "config.capnp"), config);
  const options = { cwd: folder, stdio: ["ignore", "pipe", "inherit"] };
  const workerd = serve(t, WORKERD, ["serve", "config.capnp", "--control-fd=1"], options);
  const [listening] = await Promise.race([once(workerd.stdout, "data"), once(workerd, "exit")]);
  return `http://127.0.0.1:${JSON.parse(listening).port}`;
}

const post = async (url, body) => (await fetch(url, { method: "POST", body: JSON.stringify(body) })).json();

// The older date has no FinalizationRegistry, and compiles no bytes even at start-up.
for (const date of ["2025-01-01", "2026-12-01"]) {
  for (const entry of Object.keys(ENTRIES)) {
    test(`${entry} at ${date} gives the same results, and carries a task across workers`, async (t) => {
      const worker = `import * as llmend from "${entry}";
        import cases from "./cases.js";
        import { guarded, outcomes } from "./exercise.js";
        export default {
          fetch: async (request) => request.method === "GET"
            ? new Response(outcomes(llmend, cases))
            : Response.json(guarded(llmend, await request.json())),
        };`;
      const [first, second] = [await startWorker(t, worker, { date }), await startWorker(t, worker, { date })];
      assertSameOutcomes(await (await fetch(first)).text(), entry);

      const reply = "[answer(text='At noon.')]";
      assert.equal((await post(second, { reply })).action, "step_blocked");
      const { state } = await post(first, { reply: "<tool_call>{name: 'search', arguments: {}}</tool_call>" });
      const { action, isDone } = await post(second, { state, reply });
      assert.deepEqual([action, isDone], ["execute", true]);
    });
  }

  test(`the Worker example at ${date} proxies a backend, whole and streamed, with a retry`, async (t) => {
    const replies = [];
    const backend = createServer(async (request, response) => {
      const { stream } = JSON.parse(Buffer.concat(await request.toArray()));
      const message = { role: "assistant", content: replies.shift() };
      const body = JSON.stringify({ choices: [{ [stream ? "delta" : "message"]: message, finish_reason: "stop" }] });
      response.setHeader("content-type", stream ? "text/event-stream" : "application/json");
      response.end(stream ? `data: ${body}\n\ndata: [DONE]\n\n` : body);
    }).listen(0, "127.0.0.1");
    t.after(() => backend.close());
    await once(backend, "listening");

    const variables = { BACKEND_URL: `http://127.0.0.1:${backend.address().port}` };
    const example = 'export { default } from "./examples/cloudflare-worker/worker.js";';
    const openai = new OpenAI({
      baseURL: `${await startWorker(t, example, { date, variables })}/v1`,
      apiKey: "unused",
    });
    const parameters = { type: "object", properties: { days: { type: "integer" } }, required: ["days"] };
    const tools = [{ type: "function", function: { name: "forecast", parameters } }];
    const request = { model: "local", messages: [{ role: "user", content: "Rain?" }], tools };
    const { completions } = openai.chat;
    for (const ask of [() => completions.create(request), () => completions.stream(request).finalChatCompletion()]) {
      replies.push("[forecast(days='many')]", "[forecast(days='3')]");
      const [call] = (await ask()).choices[0].message.tool_calls;
      assert.deepEqual(
        [call.function.name, JSON.parse(call.function.arguments), replies],
        ["forecast", { days: 3 }, []],
      );
    }
  });
}

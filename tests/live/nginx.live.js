// Two replicas behind real nginx, with the configuration that the docs give.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { startCommand } from "../js/node/support.js";
import { bodyOf } from "../js/proxy/model.js";
import { eventually, listen, OSLO, pairs, sdks, tagged, WAYS } from "../js/proxy/support.js";
import { program } from "./install.js";
import { freePort } from "./servers.js";

async function startNginx(t, replicas) {
  const [folder, address] = [mkdtempSync(join(tmpdir(), "llmend-nginx-")), `127.0.0.1:${await freePort()}`];
  const hosts = { 8000: address, 8081: new URL(replicas[0].url).host, 8082: new URL(replicas[1].url).host };
  const example = readFileSync(new URL("../../examples/nginx/llmend.conf", import.meta.url), "utf8");
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  const http = [...paths, "access_log off;", example.replace(/127\.0\.0\.1:(\d+)/g, (_, port) => hosts[port])];
  // For root it looks up a group "nobody", which Debian does not have.
  const user = process.getuid?.() === 0 ? "user root;" : "";
  writeFileSync(
    join(folder, "nginx.conf"),
    `${user} daemon off; master_process off; pid pid; events {} http { ${http.join("\n")} }`,
  );
  const nginx = spawn(program("nginx"), ["-p", folder, "-c", "nginx.conf", "-e", "error.log"], { stdio: "inherit" });
  const exited = once(nginx, "exit");
  t.after(async () => {
    nginx.kill();
    await exited;
    rmSync(folder, { recursive: true });
  });
  await eventually(() => fetch(`http://${address}/llmend/health`).catch(() => false));
  return sdks(`http://${address}`);
}

test("replicas behind nginx share conversations, stream live, and cover for each other", async (t) => {
  let gate;
  const backend = await listen(t, async (request, response) => {
    const { messages, stream } = await json(request);
    const [first, ...rest] = bodyOf(
      messages.length > 1 ? "Snow in Oslo." : `Well.\n${tagged(...OSLO)}`,
      request.url,
      stream,
    );
    response.write(first);
    await gate;
    response.end(rest.join(""));
  });
  const flags = ["--backend", "openai", "--backend-url", backend.url, "--api-key", "client-key"];
  const replicas = await Promise.all([1, 2].map(() => startCommand(t, flags)));
  const clients = await startNginx(t, replicas);
  const loops = async () => {
    for (const { ask } of WAYS) {
      const first = await ask(clients);
      assert.deepEqual(pairs(first), [OSLO]);
      assert.equal((await ask(clients, { messages: first.history("x".repeat(2e6)) })).text, "Snow in Oslo.");
    }
  };
  await loops();
  for (const { lines } of replicas) assert.ok(lines.length > 3, "each replica served some");

  // The backend goes on only once the client has seen its first word.
  gate = new Promise((resolve) => {
    clients.anthropic.messages
      .stream({ model: "m", max_tokens: 9, messages: [{ role: "user", content: "Hi" }] })
      .once("text", resolve);
  });
  await gate;

  const exited = once(replicas[0].child, "exit");
  replicas[0].child.kill();
  await exited;
  await loops();
});

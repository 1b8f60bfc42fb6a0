import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { bodyOf } from "../proxy/model.js";
import { eventually, listen, sdks, tagged, WAYS } from "../proxy/support.js";
import { cli, fakeMachine, startCommand } from "./support.js";

test("wrong usage exits 2 before anything starts, and names the flag", () => {
  const [url, llama] = ["--backend-url http://model.test", "--backend llamaserver --gguf a.gguf"];
  for (const [flags, pattern] of [
    ["", /no backend. Pass --backend-url.*llmend proxy --backend llamaserver --gguf/s],
    ["--backend anthropic", /--backend-url is required/],
    ["--backend llamaserver", /--gguf is required/],
    ["--backend ollama", /--model is required/],
    ["--backend vllm --gguf a.gguf", /--gguf is not for the backend "vllm"/],
    ["--backend ollama --model m --extra-flags -t 1", /--extra-flags is not for/],
    [llama, /--gguf names no file/],
    [`${llama} --budget-tokens 5`, /--budget-mode "manual" and --budget-tokens go together/],
    [`${llama} --extra-flags --ctx_size=5`, /must not have --ctx-size: use --budget-mode/],
    [`${llama} --port 8080`, /--port and --backend-port must differ/],
    [`${url} --gguf a.gguf`, /--gguf .* cannot go with --backend-url/],
    [`${url} --extra-flags --help`, /--extra-flags .* cannot go with/],
    [`${url} --budget-mode forge-full`, /--budget-mode/],
    [`${url} --backend anthropic --backend-capability prompt`, /--backend-capability must be "native"/],
    [`${url} --max-retries -1`, /--max-retries must be/],
    [`${url} --port many`, /must be a number/],
    [`${url} --backend-timeout 0`, /--backend-timeout must be/],
    [`${url} --host 0.0.0.0 --backend-api-key k`, /--host, anyone .* --api-key or --api-key-file, or pass --no-auth/],
    [`${url} --api-key=`, /--api-key must be KEY/],
    [`${url} --api-key k --no-auth`, /--no-auth cannot go with --api-key/],
    [`${url} --api-key-file missing.txt`, /--api-key-file must be a readable file.*no such file/],
    [`${url} --allow-host https://llm.test`, /--allow-host must be a host name/],
  ]) {
    const args = [cli, "proxy", ...flags.split(" ").filter(Boolean)];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8", timeout: 30_000 });
    assert.deepEqual([status, stdout], [2, ""], flags);
    assert.match(stderr, pattern);
  }
});

test("each request is one line, with no content and no key", async (t) => {
  const keys = [];
  const backend = await listen(t, (request, response) => {
    keys.push(request.headers.authorization);
    response.end(bodyOf(tagged("get_weather", { city: "Secret", days: "2" }), request.url, false)[0]);
  });
  const env = { ...process.env, LLMEND_BACKEND_API_KEY: "secret-key", ANTHROPIC_API_KEY: "ambient" };
  const { url, lines, child } = await startCommand(t, ["--backend", "openai", "--backend-url", backend.url], { env });
  const { openai } = sdks(url);
  await WAYS[0].ask(
    { openai: openai.withOptions({ defaultHeaders: { authorization: null } }) },
    { model: "a\nb\u001b" },
  );
  await assert.rejects(WAYS[0].ask({ openai }), { status: 400 });
  await fetch(`${url}/llmend/health`);
  child.kill("SIGTERM");
  assert.deepEqual(await once(child, "close"), [0, null]);
  assert.deepEqual([keys, lines.length], [["Bearer secret-key"], 3]);
  assert.match(
    lines[1],
    /status=200 outcome=mended model="a\\nb\\u001b" .* rescued=get_weather:hermes repaired=get_weather:\S+$/,
  );
  assert.match(lines[2], /status=400 outcome=refused .*error=multiple_credentials/);
  assert.doesNotMatch(lines.join(), /secret|client-key/i);
});

test("with --log-format json, every line is an object, a crash's too", {
  skip: process.platform === "win32",
}, async (t) => {
  const { gguf, backendPort, launches } = await fakeMachine(t);
  const flags = ["--backend", "llamaserver", "--gguf", gguf, "--backend-port", backendPort, "--log-format", "json"];
  const { url, lines } = await startCommand(t, [
    ...flags,
    "--api-key",
    "other",
    "--api-key",
    "client-key name=a\u202eb",
  ]);
  await WAYS[0].ask(sdks(url));
  await fetch(`${url}/${"x".repeat(999)}`);
  process.kill(launches()[0].pids[0], "SIGKILL");
  await eventually(() => lines.length === 5);
  const records = lines.map((line) => JSON.parse(line));
  assert.deepEqual(
    records.map(({ type }) => type),
    ["info", "info", "request", "request", "error"],
  );
  const [, , served, refused, crash] = records;
  assert.deepEqual([served.caller, served.status, refused.status, refused.route.length], ["a\u202eb", 200, 401, 200]);
  assert.match(crash.message, /ended by SIGKILL/);
  assert.doesNotMatch(lines.join(), /client-key|\u202e/);
});

for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"]) {
  test(`no child outlives a ${signal}`, { skip: process.platform === "win32" }, async (t) => {
    const { gguf, backendPort, launches, survivors } = await fakeMachine(t);
    const flags = [
      "--backend",
      "llamaserver",
      "--gguf",
      gguf,
      "--backend-port",
      backendPort,
      "--extra-flags",
      "-v",
      "--version",
    ];
    const { child } = await startCommand(t, flags);
    assert.deepEqual([launches()[0].args.slice(-2), survivors().length], [["-v", "--version"], 2]);
    child.kill(signal);
    assert.equal((await once(child, "exit"))[0], signal === "SIGKILL" ? null : 0);
    await eventually(() => survivors().length === 0);
  });
}

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { completion, nativeCall } from "../client/support.js";
import { cli, fakeMachine } from "../node/support.js";
import { eventually, listen } from "../proxy/support.js";
import { jsonLines, manyRows, row } from "./support.js";

const cwd = mkdtempSync(join(tmpdir(), "llmend-eval-"));
after(() => rmSync(cwd, { recursive: true }));
const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

function start(...args) {
  const child = spawn(process.execPath, [cli, "eval", ...args.map(String)], { cwd });
  const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  return { child, ended: ended.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) };
}

async function succeeds(...args) {
  const result = await start(...args).ended;
  assert.equal(result.status, 0, result.stderr);
  return result;
}

async function refuses(cause, ...args) {
  const { status, stderr } = await start(...args).ended;
  assert.equal(status, 2, stderr);
  assert.match(stderr, cause);
}

function file(name, content) {
  writeFileSync(join(cwd, name), content);
  return name;
}

const read = (name) => readFileSync(join(cwd, name), "utf8");
const rowsIn = (name) => read(name).trimEnd().split("\n").map(JSON.parse);

/** Flags for a backend that declines everything, which solves one scenario. `onRequest` may hold a reply back. */
async function decliningBackend(t, onRequest = () => {}) {
  const { url } = await listen(t, async (request, response) => {
    if (request.method === "GET") return response.writeHead(404).end();
    await onRequest(await json(request), request);
    const call = nativeCall("finish", '{"done": false, "message": "No."}');
    response.end(JSON.stringify(completion({ tool_calls: [call] }, "tool_calls")));
  });
  return ["--backend-url", url, "--model", "m", "--scenario", "relevance_detection"];
}

/** The same for an Ollama. `chats` collects the routes that were asked for a reply, and `isUp` can be switched off. */
async function decliningOllama(t) {
  const server = { chats: [], isUp: true };
  const args = { done: false, message: "No." };
  const message = { role: "assistant", content: "", tool_calls: [{ function: { name: "finish", arguments: args } }] };
  const answers = {
    "/v1/models": { data: [{ id: "m", owned_by: "library" }] },
    "/api/version": { version: "0.24.0" },
    "/api/chat": { message, done: true, done_reason: "stop" },
    "/v1/chat/completions": completion({ tool_calls: [nativeCall("finish", JSON.stringify(args))] }, "tool_calls"),
  };
  const { url } = await listen(t, ({ url: route, headers }, response) => {
    if (!server.isUp) return response.writeHead(503).end();
    if (headers.authorization !== "Bearer sesame") return response.writeHead(401).end();
    if (route.includes("/chat")) server.chats.push(route);
    response.writeHead(route in answers ? 200 : 404).end(JSON.stringify(answers[route]));
  });
  const flags = [
    "--backend-url",
    url,
    "--backend-api-key",
    "sesame",
    "--model",
    "m",
    "--scenario",
    "relevance_detection",
  ];
  return Object.assign(server, { flags });
}

test("list shows the scenarios and the ablations", async () => {
  const { stdout } = await succeeds("list");
  assert.match(stdout, /grounded_synthesis_stateful +\| 10 .*compaction_chain_p3.*plain_loop/s);
});

describe("run", () => {
  test("by default makes the 26, guarded, and a simulated result says so wherever it is shown", async () => {
    const { stderr } = await succeeds("run", "--simulate", "--runs", 1, "--out", "all.jsonl");
    const rows = rowsIn("all.jsonl").filter((it) => it.ablation === "reforged" && it.simulated && it.format === 1);
    assert.equal(new Set(rows.map(({ scenario }) => scenario)).size, 26);
    assert.match(stderr, /SIMULATED.*26\/26/s);
    for (const view of [["--markdown", "all.md"], ["--compact"], ["--progress"]]) {
      assert.match((await succeeds("report", "all.jsonl", ...view)).stdout, /not a model.*SIMULATED/s);
    }
    assert.match(read("all.md"), /## Simulated/);
    assert.doesNotMatch(read("all.md"), /Leaderboard/);
  });

  test("loses no row when it is killed, and resumes past a half-written line", async (t) => {
    const seeds = [];
    const backend = await decliningBackend(t, ({ seed }) => seeds.push(seed) === 4 && running.child.kill("SIGKILL"));
    const command = ["run", ...backend, "--runs", 6, "--out", "killed.jsonl"];
    const running = start(...command);
    await running.ended;
    const finished = read("killed.jsonl");
    assert.equal(rowsIn("killed.jsonl").length, 3);

    appendFileSync(join(cwd, "killed.jsonl"), Buffer.from(`${finished.slice(0, 90)}é`).subarray(0, -1));
    const { stdout, stderr } = await succeeds("report", "killed.jsonl", "--progress");
    assert.match(stderr, /line 4 is half written/);
    assert.match(stdout, /unfinished\) +\| 3 /);
    assert.match((await succeeds(...command, "--dry-run")).stdout, /^3 runs to make/);

    await succeeds(...command);
    assert.ok(read("killed.jsonl").startsWith(finished));
    assert.deepEqual(
      rowsIn("killed.jsonl").map(({ run, correct }) => correct && run),
      [1, 2, 3, 4, 5, 6],
    );
    await succeeds(...command);
    assert.deepEqual(seeds, [1, 2, 3, 4, 4, 5, 6]);
  });

  test("detects the server, and counts its rows as done even while it is down", async (t) => {
    const ollama = await decliningOllama(t);
    const command = ["run", ...ollama.flags, "--out", "detected.jsonl", "--runs"];
    assert.match((await succeeds(...command, 1)).stderr, /Detected the backend: ollama/);
    await succeeds(...command, 2);
    assert.deepEqual(ollama.chats, ["/api/chat", "/api/chat"]);
    assert.deepEqual(
      rowsIn("detected.jsonl").map(({ backend, correct }) => correct && backend),
      ["ollama", "ollama"],
    );
    ollama.isUp = false;
    assert.match((await succeeds(...command, 2)).stderr, /treated as ollama.*\b0 runs to make/s);
  });

  test("obeys --backend, and finishes as openai a batch that was started so", async (t) => {
    const { flags, chats } = await decliningOllama(t);
    const command = ["run", ...flags, "--out", "started.jsonl", "--runs"];
    await succeeds(...command, 1, "--backend", "openai");
    assert.match((await succeeds(...command, 2)).stderr, /pass --backend ollama.*\b1 run to make/s);
    await succeeds(...command, 1, "--backend", "ollama");
    await succeeds(...command, 2);
    assert.deepEqual(chats, ["/v1/chat/completions", "/v1/chat/completions", "/api/chat", "/api/chat"]);
  });

  test("leaves a file alone that it did not write", async () => {
    const withoutLineFeeds = jsonLines([row(), row({ run: 2 })]).replaceAll("\n", "\r");
    for (const content of ["Dear diary,\n", "body { margin: 0", jsonLines([row({ gen: 0 })]), withoutLineFeeds]) {
      await refuses(/line 1|generation/, "run", "--simulate", "--out", file("foreign.txt", content));
      assert.equal(read("foreign.txt"), content);
    }
  });

  test("stops if another batch writes to its file, or if that is the transcripts' too", async (t) => {
    const backend = await decliningBackend(t, () => appendFileSync(join(cwd, "shared.jsonl"), jsonLines([row()])));
    await refuses(/something else is writing/, "run", ...backend, "--out", "shared.jsonl");
    await refuses(/--transcripts/, "run", ...backend, "--out", "shared.jsonl", "--transcripts", "./shared.jsonl");
    assert.deepEqual(rowsIn("shared.jsonl"), [row()]);
  });

  test("shows a backend's refusal, and scores nothing", async (t) => {
    const { url } = await listen(t, (_, response) => response.writeHead(400).end("Unknown parameter: seed"));
    const { status, stderr } = await start("run", "--backend-url", url, "--model", "m", "--out", "none.jsonl").ended;
    assert.deepEqual([status, read("none.jsonl")], [1, ""]);
    assert.match(stderr, /Unknown parameter: seed/);
  });

  test("sends the key, and writes it nowhere", async (t) => {
    const keys = [];
    const backend = await decliningBackend(t, (_, { headers }) => keys.push(headers.authorization));
    const files = ["--out", "key.jsonl", "--transcripts", "said.jsonl"];
    const { stderr } = await succeeds("run", ...backend, "--backend-api-key", "sesame", "--runs", 1, ...files);
    assert.deepEqual([keys, rowsIn("said.jsonl")[0].replies[0][0].tool], [["Bearer sesame"], "finish"]);
    assert.doesNotMatch(stderr + read("key.jsonl") + read("said.jsonl"), /sesame/);
  });

  test("takes scenarios from a module", async () => {
    const module = ["--scenarios-from", inRepository("examples/evaluation/scenarios.js")];
    await succeeds("run", "--simulate", ...module, "--runs", 1, "--out", "own.jsonl");
    const [{ scenario, correct }, ...others] = rowsIn("own.jsonl");
    assert.deepEqual([scenario, correct, others], ["refund", true, []]);
    await refuses(/default/, "list", "--scenarios-from", file("empty.mjs", ""));
    await refuses(/"a".*userMessage/, "list", "--scenarios-from", file("bad.mjs", 'export default [{ name: "a" }]'));
  });

  test("starts a server from a file, and stops it", async (t) => {
    const { gguf, backendPort, launches, survivors } = await fakeMachine(t);
    const server = ["--backend", "llamaserver", "--gguf", gguf, "--backend-port", backendPort];
    const command = ["run", ...server, "--scenario", "basic_2step", "--runs", 1, "--out", "managed.jsonl"];
    await succeeds(...command);
    assert.match((await succeeds(...command, "--dry-run", "--extra-flags", "--mlock")).stdout, /^1 run to make/);
    const [{ model, error_type }] = rowsIn("managed.jsonl");
    assert.deepEqual([model, error_type, launches().length], ["my model.gguf", "ToolCallError", 1]);
    await eventually(() => survivors().length === 0);
  });

  test("names a wrong flag, and makes no file", async () => {
    for (const [cause, ...flags] of [
      [/--backend-url/],
      [/--model/, "--backend-url", "http://model.test"],
      [/"basic"/, "--simulate", "--scenario", "basic"],
      [/--ablation/, "--simulate", "--ablation", "none"],
      [/--runs/, "--simulate", "--runs", 0],
      [/prose/, "--simulate", "prose=3"],
      [/--gguf.* is for a real model/, "--simulate", "--gguf", "model.gguf"],
    ]) {
      await refuses(cause, "run", "--out", "never.jsonl", ...flags);
    }
    assert.ok(!existsSync(join(cwd, "never.jsonl")));
  });
});

describe("report", () => {
  const clean = jsonLines(manyRows(390));

  test("reads a file as people save it", async () => {
    const { stdout } = await succeeds("report", file("clean.jsonl", clean));
    assert.match(stdout, /Against guarded.*bare +\| 130 /s);
    const saved = `\uFEFF${clean.replaceAll("\n", "\r\n\r\n").trimEnd()}`;
    assert.deepEqual(await succeeds("report", file("saved.jsonl", saved)), { status: 0, stdout, stderr: "" });
  });

  test("gives the line of a malformed row", async () => {
    for (const [line, cause] of [
      ['{"format":1,"gen', /not JSON/],
      ["[]", /object/],
      [JSON.stringify(row({ run: 2, correct: "yes" })), /"correct"/],
      [JSON.stringify(row({ scenario: undefined })), /"scenario"/],
      [JSON.stringify(row({ format: 2 })), /newer llmend/],
      [JSON.stringify(row()), /twice/],
    ]) {
      const name = file("bad.jsonl", `${jsonLines([row()])}\n${line}\n${jsonLines([row({ run: 9 })])}`);
      await refuses(new RegExp(`bad.jsonl, line 3: .*${cause.source}`), "report", name);
    }
  });

  test("reads Forge's rows, under old names and new", async () => {
    const shared = { model: "qwen3:8b", backend: "ollama", mode: "native", scenario: "basic_2step", iterations: 2 };
    const rows = [
      { ...shared, run: 1, completeness: true, accuracy: true, retry_nudges: null, cost_usd: 0.1 },
      { ...shared, run: 2, completeness: false, accuracy: null, error_type: "ToolCallError" },
      { ...shared, run: 3, completeness: true, accuracy: null, validate_error: "KeyError" },
      { ...shared, run: 4, completed: true, correct: true, reasoning_replay: "full", gen: 0 },
    ];
    const { stdout } = await succeeds("report", file("forge.jsonl", jsonLines(rows)), "--compact");
    assert.equal(stdout, " 50.0%  qwen3:8b on ollama (replay full), guarded\n");
  });

  test("reads stored rows of format 1", async () => {
    const { stdout } = await succeeds("report", inRepository("tests/stored/rows-1.jsonl"), "--compact");
    assert.match(stdout, /100.0% .*guarded\n +0.0% .*bare\n$/);
  });

  test("keeps a model's name as text, on a terminal and in Markdown", async () => {
    const name = file("hostile.jsonl", jsonLines([row({ model: "\u001b[2Ja|b\n<img src=x> [c](d)" })]));
    const { stdout } = await succeeds("report", name, "--markdown", "hostile.md");
    assert.ok(!stdout.includes("\u001b"));
    assert.match(read("hostile.md"), /a\\\|b.*\\<img src=x\\> \\\[c\\\]/);
  });

  test("hides what is unfinished or retired, and never writes over the rows", async () => {
    const name = file(
      "mixed.jsonl",
      jsonLines([row(), row({ model: "slow", planned_rows: 2 }), row({ model: "old" })]),
    );
    const { stdout, stderr } = await succeeds("report", name, "--retired", "old");
    assert.doesNotMatch(stdout, /slow|old on/);
    assert.match(stderr, /1 unfinished/);
    assert.match((await succeeds("report", name, "--include-unfinished")).stdout, /slow/);
    await refuses(/holds rows/, "report", "--html", name, file("other.jsonl", clean));
    await refuses(/no rows/, "report", file("empty.jsonl", ""));
  });
});

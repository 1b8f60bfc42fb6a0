// The file that `--record` writes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { ProxyServer } from "llmend/node";
import { bodyOf } from "../proxy/model.js";
import { replay } from "../proxy/record-support.js";
import { eventually, heldStream, listen } from "../proxy/support.js";
import { startCommand } from "./support.js";

const HELLO = bodyOf("Hello.", "", false)[0];
const onLinux = { skip: process.platform !== "linux" };

function newPath(t) {
  const folder = fs.mkdtempSync(join(tmpdir(), "llmend-record-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return join(folder, "record.jsonl");
}

const ask = (url, content = "Hi", more = {}, signal = undefined) =>
  fetch(`${url}/v1/chat/completions`, {
    method: "POST",
    body: JSON.stringify({ model: "m", messages: [{ role: "user", content }], ...more }),
    signal,
  });

async function started(t, record, options) {
  const errors = [];
  const server = new ProxyServer({
    ...{ backend: "openai", backendUrl: "http://model.test", port: 0, fetch: () => new Response(HELLO) },
    ...{ record, onRecordError: ({ message }) => errors.push(message), ...options },
  });
  t.after(() => server.stop());
  await server.start();
  return { server, errors };
}

/** A named pipe, and its reading end, from which nothing is read yet. */
function newPipe(t) {
  const path = newPath(t);
  execFileSync("mkfifo", [path]);
  return [path, fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK)];
}

test("the command appends whole lines for its owner alone, also after a torn one, and a signal loses none", async (t) => {
  const backend = await listen(t, (request, response) => request.resume().on("end", () => response.end(HELLO)));
  const path = newPath(t);
  fs.writeFileSync(path, '{"record":1,"id":"to', { mode: 0o644 });
  const { url, child } = await startCommand(t, ["--backend", "openai", "--backend-url", backend.url, "--record", path]);
  assert.equal(fs.statSync(path).mode & 0o777, 0o600);
  await Promise.all(Array.from({ length: 20 }, (_, index) => ask(url, `${index} `.repeat(300_000))));
  child.kill();
  await once(child, "exit");
  const { status, stderr } = replay([path]);
  assert.match(stderr, /line 1: it is cut short, and skipped\n21 requests: 20 the same/);
  assert.equal(status, 0);
});

test("a new file is its owner's, and `stop` waits for a request whose client has just left", async (t) => {
  const path = newPath(t);
  const { server } = await started(t, path, { fetch: heldStream().reply });
  const leaving = new AbortController();
  await ask(server.url, "Hi", { stream: true }, leaving.signal);
  leaving.abort();
  await server.stop();
  assert.equal(fs.statSync(path).mode & 0o777, 0o600);
  assert.match(replay([path]).stdout, /^line 1: skipped/);
});

test("a record that cannot be written stops the start", onLinux, async (t) => {
  const [pipe, reader] = newPipe(t);
  fs.closeSync(reader);
  const cases = [
    [["--record", join(newPath(t), "inner")], /cannot be written to .*inner: no such file or directory/],
    [["--record", tmpdir()], /cannot be written to .*directory/],
    [["--record", pipe], /a pipe that nobody reads/],
    [["--record", ""], /--record must be a file's path/],
    [["--record-only-faults"], /--record-only-faults needs --record/],
  ];
  for (const [flags, message] of cases) {
    await assert.rejects(
      startCommand(t, ["--backend", "openai", "--backend-url", "http://model.test", ...flags]),
      message,
    );
  }
});

test("a file that is renamed or deleted is made again, for its owner alone", async (t) => {
  const path = newPath(t);
  const { server, errors } = await started(t, path);
  const moves = [() => fs.renameSync(path, `${path}.1`), () => fs.rmSync(path)];
  const replace = () => [moves[1](), fs.writeFileSync(path, "", { mode: 0o644 })];
  for (const [index, move] of [...moves, replace].entries()) {
    move();
    await ask(server.url, `Number ${index}`);
    await eventually(() => fs.existsSync(path) && fs.readFileSync(path, "utf8").includes(`Number ${index}`));
    assert.equal(fs.statSync(path).mode & 0o777, 0o600);
  }
  assert.deepEqual([errors, fs.readFileSync(`${path}.1`, "utf8")], [[], ""]);
});

test("a file that holds something else stops the start, and is left as it was", async (t) => {
  const path = newPath(t);
  for (const content of ["abcdefgh name=ada\n", '{\n  "name": "app"\n}\n']) {
    fs.writeFileSync(path, content);
    fs.chmodSync(path, 0o644);
    await assert.rejects(started(t, path), /holds something that is no record/);
    assert.deepEqual([fs.readFileSync(path, "utf8"), fs.statSync(path).mode & 0o777], [content, 0o644]);
  }
  for (const content of ["\n", '{"rec', "\0\0\0", '\ufeff\r\n{"record": 1}', '{"rec\n{"record":1}']) {
    fs.writeFileSync(path, content);
    await started(t, path);
  }
});

test("a full disk is logged, and fails no request", onLinux, async (t) => {
  const backend = await listen(t, (_, response) => response.end(HELLO));
  const flags = ["--backend", "openai", "--backend-url", backend.url, "--record", "/dev/full"];
  const { url, lines } = await startCommand(t, flags);
  for (const count of [1, 2]) {
    assert.equal((await ask(url)).status, 200);
    await eventually(() => lines.filter((line) => /was not recorded.*no space left/.test(line)).length === count);
  }
  assert.equal(fs.statSync("/dev/full").mode & 0o777, 0o666);
});

test("a slow pipe delays no request, and past 64 MiB records are dropped until it catches up", onLinux, async (t) => {
  const [path, fd] = newPipe(t);
  const { server, errors } = await started(t, path);
  for (let count = 0; count < 4; count += 1)
    assert.equal((await ask(server.url, "x".repeat(22 * 2 ** 20))).status, 200);
  assert.equal(errors.length, 1);
  assert.match(errors[0], /too slow/);
  let [lines, tail] = [0, ""];
  const reader = new Socket({ fd, writable: false }).setEncoding("utf8").on("data", (chunk) => {
    lines += chunk.split("\n").length - 1;
    tail = tail.slice(-2000) + chunk;
  });
  await eventually(() => lines === 3);
  await ask(server.url, "The last");
  await Promise.all([server.stop(), once(reader, "close")]);
  assert.match(JSON.parse(tail.split("\n").at(-2)).request, /The last/);
});

test("a pipe that is never read does not hold up `stop`", onLinux, async (t) => {
  const [path, fd] = newPipe(t);
  t.after(() => fs.closeSync(fd));
  const { server, errors } = await started(t, path);
  await ask(server.url, "x".repeat(2 ** 21));
  await server.stop();
  assert.match(errors[0], /its reader has stopped reading/);
});

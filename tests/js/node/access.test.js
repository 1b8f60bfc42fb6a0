import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { get, request } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ProxyServer } from "llmend/node";
import { startCommand, started } from "./support.js";

/** Its `/props` tells which key it was sent. */
const BACKEND = {
  backend: "openai",
  backendUrl: "http://model.test",
  fetch: (_, { headers }) => Response.json({ isForges: headers.authorization === "Bearer from-forge" }),
};

function keyFile(t, content) {
  const folder = mkdtempSync(join(tmpdir(), "llmend-keys-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "keys"), content);
  return join(folder, "keys");
}

function setVariable(t, name, value) {
  process.env[name] = value;
  t.after(() => delete process.env[name]);
}

async function accepted({ url }, keys) {
  const responses = await Promise.all(keys.map((key) => fetch(`${url}/props`, { headers: { "x-api-key": key } })));
  return keys.filter((_, index) => responses[index].ok);
}

test("a key file is read as people save it, and adds to the other keys", async (t) => {
  const apiKeyFile = keyFile(t, "\ufeffone\r\n\r\n# Zoë's\r\n  tw#o=\tname=zoë  # until May \r\n#old\r\nthree ");
  const server = await started(t, { ...BACKEND, apiKeyFile, apiKey: "four" });
  const keys = ["one", "tw#o=", "three", "four"];
  assert.deepEqual(await accepted(server, [...keys, "tw", "old", "#old", "#", ""]), keys);
});

test("a key file with no key, or with a line that is none, is an error", (t) => {
  for (const [content, message] of [
    ["", /holds no key$/],
    ["# later\n\n", /holds no key$/],
    ["one\n\nada secret\n", /^Line 3 of `apiKeyFile` must be(?!.*secret)/],
    [Buffer.from("\ufeffone", "utf16le"), /is not in UTF-8. Save it/],
    ["one name=Ada Lovelace", /^Line 1 of `apiKeyFile` must have a name of one word$/],
  ]) {
    assert.throws(() => new ProxyServer({ ...BACKEND, apiKeyFile: keyFile(t, content) }), {
      name: "TypeError",
      message,
    });
  }
});

test("LLMEND_API_KEY counts when no key is given, and must not be empty", async (t) => {
  setVariable(t, "LLMEND_API_KEY", "one name=ada\ntwo");
  const keys = ["one", "two", "three"];
  assert.deepEqual(await accepted(await started(t, BACKEND), keys), ["one", "two"]);
  assert.deepEqual(await accepted(await started(t, { ...BACKEND, apiKey: "three" }), keys), ["three"]);
  process.env.LLMEND_API_KEY = "";
  assert.throws(() => new ProxyServer(BACKEND), /LLMEND_API_KEY holds no key/);
});

test("FORGE_BACKEND_API_KEY stands in for LLMEND_BACKEND_API_KEY", async (t) => {
  const isForges = async () => (await (await fetch(`${(await started(t, BACKEND)).url}/props`)).json()).isForges;
  setVariable(t, "FORGE_BACKEND_API_KEY", "from-forge");
  assert.equal(await isForges(), true);
  assert.throws(() => new ProxyServer({ ...BACKEND, host: "0.0.0.0" }), /`noAuth`/);
  setVariable(t, "LLMEND_BACKEND_API_KEY", "from-llmend");
  assert.equal(await isForges(), false);
});

test("a backend key is offered beyond loopback only with keys for callers, or on purpose", () => {
  const make = (host, options) => new ProxyServer({ ...BACKEND, backendApiKey: "backend", host, ...options });
  for (const host of ["", "LocalHost", "127.8.9.10", "::1", "0:0:0:0:0:0:0:1", "::ffff:127.0.0.1", "::ffff:7f00:2"])
    make(host);
  for (const host of ["0.0.0.0", "::", "192.0.2.1", "::ffff:192.0.2.1", "127.0.0.1.test", "localhost.test"]) {
    assert.throws(() => make(host), { name: "TypeError", message: /`apiKey`.*`noAuth`/ }, host);
    for (const options of [{ apiKey: "one" }, { noAuth: true }, { backendApiKey: "" }]) make(host, options);
  }
});

test("on loopback, a Host has to be an address, localhost or listed", async (t) => {
  const hosts = ["localhost:1", "127.0.0.1", "[::1]:1", "llm.test", "LLM.test:443", "page.test", "127.0.0.1.test"];
  for (const [options, count] of [
    [{}, 3],
    [{ allowHost: ["other.test", "Llm.test:8000"] }, 5],
    [{ allowHost: "*" }, 7],
    [{ host: "0.0.0.0" }, 7],
    [{ host: "0.0.0.0", allowHost: "llm.test" }, 5],
  ]) {
    const { port } = new URL((await started(t, { ...BACKEND, ...options })).url);
    for (const [index, host] of hosts.entries()) {
      const [response] = await once(get(`http://127.0.0.1:${port}/props`, { headers: { host } }), "response");
      assert.equal(response.statusCode, index < count ? 200 : 403, `${host} with ${JSON.stringify(options)}`);
      assert.equal(/--allow-host/.test(await text(response)), index >= count);
    }
  }
});

test("a client that asks before it sends its body is told to go on only if it has a key", async (t) => {
  const { url } = await started(t, { ...BACKEND, apiKey: "right" });
  for (const [key, more, expected] of [
    ["wrong", {}, [401]],
    ["right", {}, [100, 400]],
    ["right", { "content-length": 2 }, [100, 400]],
  ]) {
    const statuses = [];
    const headers = { expect: "100-continue", "x-api-key": key, ...more };
    const asking = request(`${url}/v1/messages`, { method: "POST", headers });
    asking.on("continue", () => statuses.push(100) && asking.end("[]"));
    const [{ statusCode }] = await once(asking, "response");
    asking.destroy();
    assert.deepEqual([...statuses, statusCode], expected);
  }
});

test("the value of a mistyped flag is not repeated", async (t) => {
  for (const flag of ["--apikey=SECRET", "--api-keys=it's\nSECRET", "-kSECRET"]) {
    await assert.rejects(startCommand(t, [flag]), /^Error: error: unknown option '(--api-?keys?|-k)'(?!.*SECRET)/s);
  }
});

test("a client that is slow to send its body can still read the refusal", async (t) => {
  const server = await started(t, { backendUrl: "http://model.test", backend: "openai", maxBodyBytes: 10 });
  const socket = connect(new URL(server.url).port, "127.0.0.1");
  const head = (line, more) => `${line} HTTP/1.1\r\nhost: localhost\r\n${more}\r\n\r\n`;
  socket.write(`${head("POST /v1/messages", "transfer-encoding: chunked")}14\r\n${"a".repeat(20)}\r\n`);
  await sleep(700);
  socket.write(`1\r\na\r\n0\r\n\r\n${head("GET /llmend/health", "connection: close")}`);
  assert.match(await text(socket), /^HTTP\/1.1 413.*HTTP\/1.1 200/s);
});

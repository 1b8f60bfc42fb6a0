// "Ask a model", against local servers that speak each backend's protocol.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { bodyOf, SIDE_ROUTES } from "../../js/proxy/model.js";
import { eventually, listen } from "../../js/proxy/support.js";
import { home, open } from "./support.js";

const ROUTES = {
  ollama: "/api/chat",
  llamaserver: "/v1/chat/completions",
  vllm: "/v1/chat/completions",
  openai: "/v1/chat/completions",
};
const KEY = "sk-a-key-for-tests";
const CORS = { "access-control-allow-origin": "*", "access-control-allow-headers": "authorization, content-type" };

/** Set `server.answer` to a reply for `bodyOf`, or to a function that writes the response. */
async function modelServer(t) {
  const server = { requests: [] };
  const { url } = await listen(t, async (request, response) => {
    response.setHeaders(new Headers(CORS));
    if (request.method !== "POST") return response.end(JSON.stringify(SIDE_ROUTES[request.url] ?? {}));
    server.requests.push({ path: request.url, key: request.headers.authorization, body: await json(request) });
    if (typeof server.answer === "function") server.answer(response, request.url);
    else response.end(bodyOf(server.answer, request.url, true).join(""));
  });
  return Object.assign(server, { url });
}

async function ask({ page, editor, press }, backend, address, { timeout = "60" } = {}) {
  await press("Ask a model");
  await page.getByRole("combobox", { name: "Backend" }).selectOption(backend);
  await editor("Address").fill(address);
  await editor("Model").fill("small");
  await page.getByLabel("Key, if it needs one").fill(KEY);
  await page.getByRole("spinbutton", { name: "Timeout" }).fill(timeout);
  await editor("Address").press("Enter");
}

const finishesOn = (page, reason) =>
  eventually(async () => (await page.getByRole("combobox", { name: "Finish reason" }).inputValue()) === reason);
const firstPieces = (path) => bodyOf("{half: 'of it'}", path, true).slice(0, 2).join("");
const refusing = (status, message) => (response) =>
  response.writeHead(status).end(JSON.stringify({ error: { message } }));

test("every backend that the form offers is tested below", async (t) => {
  const { page, press } = await open(t);
  await press("Ask a model");
  const options = page.getByRole("combobox", { name: "Backend" }).getByRole("option");
  await options.first().waitFor({ state: "attached" });
  assert.deepEqual(await options.evaluateAll((all) => all.map(({ value }) => value)), Object.keys(ROUTES));
});

for (const [backend, route] of Object.entries(ROUTES)) {
  test(`${backend}: a reply fills the view with its text, its finish reason and its native calls`, async (t) => {
    const server = await modelServer(t);
    const tab = await open(t, { origins: [server.url] });
    const { page, editor, press, reads, holds, view } = tab;
    await editor("Model output").fill("{mine: 1}");
    for (const finish of ["length", "stop"]) {
      const text = `<think>Hm.</think> {ended: '${finish}'`;
      server.answer = { text, finish };
      await ask(tab, backend, server.url);
      await reads("Model output", text);
      await finishesOn(page, finish);
    }
    assert.deepEqual([server.requests[0].path, server.requests[0].key], [route, `Bearer ${KEY}`]);
    await press("Bring it back");
    await reads("Model output", "{mine: 1}");

    await view("Tool calls");
    server.answer = { text: "Looking.", calls: [["get_weather", { city: "Lima" }]] };
    await ask(tab, backend, server.url);
    await holds("Arguments of call 1", { city: "Lima" });
    assert.match(await editor("Model output").innerText(), /^Looking\.\s+<tool_call>/);
    assert.equal(server.requests.at(-1).body.tools[0].function.name, "get_weather");
  });

  test(`${backend}: a failure gives its cause in the form's words, and costs no text`, async (t) => {
    const server = await modelServer(t);
    const forbidding = await listen(t, (_, response) => response.writeHead(403).end());
    const closed = createServer().listen(0, "127.0.0.1");
    await once(closed, "listening");
    const nobody = `http://127.0.0.1:${closed.address().port}`;
    closed.close();
    const tab = await open(t, { failing: [server.url, forbidding.url, nobody] });
    const { page, editor, press, reads, alerts, accessible } = tab;
    await editor("Model output").fill("{mine: 1}");
    const { origin } = new URL(home);
    for (const [answer, cause, { address = server.url, ...fields } = {}] of [
      ["", new RegExp(`does not allow requests from this page \\(CORS\\).*${origin}`), { address: forbidding.url }],
      ["", /is not running.*correct Address/, { address: nobody }],
      [refusing(500, "out of <b>memory"), /status 500.*server's log.*“out of <b>memory”/],
      [refusing(401, `${KEY} is wrong`), /status 401.*Check the Key/],
      [refusing(404, "no such model"), /status 404.*Check Address, Backend and Model/],
      ["", /empty reply.*reword the Prompt/],
      [(response) => response.end(), /stopped before it sent any text\. Check Address and Backend/],
      [(response) => response.destroy(), /closed the connection/],
      [() => {}, /sent nothing for 1 second\..*raise Timeout/, { timeout: "1" }],
      ["", /Address must not hold a user name/, { address: server.url.replace("//", "//me:word@") }],
    ]) {
      server.answer = answer;
      await ask(tab, backend, address, fields);
      await alerts(cause);
      assert.doesNotMatch(await page.getByRole("alert").innerText(), new RegExp(`\`|body|baseUrl|apiKey|${KEY}`));
      assert.equal(await editor("Model output").textContent(), "{mine: 1}");
    }

    server.answer = (response, path) => response.end(firstPieces(path));
    await ask(tab, backend, server.url);
    await alerts("stopped before the reply was complete").then(accessible);
    await reads("Model output", "{half: '");
    await finishesOn(page, "");
    await press("Bring it back");
    await reads("Model output", "{mine: 1}");
  });
}

test("a wait is shown and can be stopped, and typing ends a reply", async (t) => {
  const server = await modelServer(t);
  const tab = await open(t, { origins: [server.url] });
  const { page, editor, press, says, reads, accessible } = tab;
  let hangUps = 0;
  server.answer = (response) => response.on("close", () => hangUps++);
  await ask(tab, "llamaserver", server.url);
  await says("Waiting for 127.0.0.1").then(accessible);
  await eventually(() => server.requests.length === 1);
  await press("Stop the model");
  await eventually(() => hangUps === 1);
  await page.getByText("Waiting for").waitFor({ state: "detached" });

  server.answer = (response, path) => response.on("close", () => hangUps++).write(firstPieces(path));
  await ask(tab, "llamaserver", server.url);
  await reads("Model output", "{half: '");
  await editor("Model output").fill("[1]");
  await eventually(() => hangUps === 2);
  await page.getByRole("button", { name: "Ask a model" }).waitFor();
  assert.deepEqual([await editor("Model output").textContent(), await page.getByRole("alert").count()], ["[1]", 0]);
});

test("in the Tool calls view, a call in the text is shown once, and tools that are no JSON are not sent", async (t) => {
  const server = await modelServer(t);
  const tab = await open(t, { origins: [server.url] });
  await tab.view("Tool calls");
  server.answer = "<tool_call>{name: 'get_weather', arguments: {city: 'Lima'}}</tool_call>";
  await ask(tab, "llamaserver", server.url);
  await finishesOn(tab.page, "stop");
  await tab.reads("Model output", server.answer);
  await tab.editor("Tools").fill("[");
  await ask(tab, "llamaserver", server.url);
  await tab.alerts("Correct the Tools first");
  assert.equal(server.requests.length, 1);
});

test("a call that the server could not parse is shown if the server quotes it, and is reported if not", async (t) => {
  const server = await modelServer(t);
  const tab = await open(t, { failing: [server.url] });
  await tab.view("Tool calls");
  const call = "<tool_call>{name: 'get_weather', arguments: {city: 'Lima'}}</tool_call>";
  server.answer = refusing(500, `Failed to parse input at pos 0: ${call}`);
  await ask(tab, "llamaserver", server.url);
  await tab.reads("Model output", call);
  for (const answer of ["", (response) => response.writeHead(500).end('{"error": "error parsing tool call"}')]) {
    server.answer = answer;
    await ask(tab, "ollama", server.url);
    await tab.alerts("dropped a tool call");
    await tab.press("Dismiss");
  }
});

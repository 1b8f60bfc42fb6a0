// The packed playground, served by its own command, in real Chromium.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { deflateSync } from "node:zlib";
import AxeBuilder from "@axe-core/playwright";
import { bodyOf } from "../js/proxy/model.js";
import { linesOf, recorded } from "../js/proxy/record-support.js";
import { eventually, listen, WEATHER } from "../js/proxy/support.js";
import { emptyProject, installTarball, run } from "../package/support.js";
import { launch } from "./support.js";

const project = emptyProject();
installTarball(project);
const cli = join(project, "node_modules/llmend/pkg/cli.js");
const server = spawn(process.execPath, [cli, "playground", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
after(() => server.kill());
const [home] = String((await once(server.stdout, "data"))[0]).match(/http:\S+/);
const browser = await launch();

/** The test fails on any error in the console, and on any request to an origin that it does not name. */
async function open(t, { url = home, origins = [], ...options } = {}) {
  const context = await browser.newContext({
    viewport: { width: 1360, height: 860 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  const [page, faults] = [await context.newPage(), []];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error));
  context.on(
    "request",
    (request) =>
      [url, ...origins].some((it) => new URL(it).origin === new URL(request.url()).origin) ||
      faults.push(request.url()),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  const editor = (name) => page.getByRole("textbox", { name, exact: true });
  const region = (name) => page.getByRole("region", { name, exact: true });
  const press = (name) => page.getByRole("button", { name }).click();
  const says = (text) => page.getByRole("status").filter({ hasText: text }).waitFor();
  const holds = (name, value) =>
    eventually(
      async () => (await editor(name).textContent()).replace(/\s/g, "") === JSON.stringify(value).replace(/\s/g, ""),
    );
  const example = (name) => press("Examples").then(() => press(name));
  return {
    page,
    editor,
    region,
    press,
    says,
    holds,
    example,
    clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
  };
}

test("it opens on a repair, with its data, edits, steps and analysis", async (t) => {
  const { page, region, says } = await open(t);
  await says("Repaired with 10 edits");
  assert.equal(page.workers().length, 1);
  assert.match(await region("Data").innerText(), /"orderId": 1042/);
  assert.match(await region("Result").innerText(), /JSON\.parse throws: Unexpected token/);
  assert.match(await region("Analysis").innerText(), /trailing-comma/);
  const step = region("Strategies").getByRole("listitem").filter({ hasText: "fuzzy-match-keys" });
  assert.deepEqual(
    [await step.locator("del").innerText(), await step.locator("ins").innerText()],
    ["order_id", "orderId"],
  );
});

test("an edit and its place in the input are linked both ways", async (t) => {
  const { page, region } = await open(t);
  await region("Edits")
    .getByRole("button", { name: /Removed a comment/ })
    .focus();
  await page.locator(".mark.is-active", { hasText: "// on offer" }).waitFor();
  const mark = () => page.locator(".mark", { hasText: "Shipped" });
  await mark().hover();
  await region("Edits").locator("[aria-current=true]", { hasText: "allowed value" }).waitFor();
  await mark().hover({ position: { x: 20, y: 6 } });
  assert.match(await page.locator(".mark-tooltip").innerText(), /safe\s*Read "Shipped" as/);
});

test("strategies can be switched and reordered, and a refusal shows its fields and partial data", async (t) => {
  const { page, region, press, says } = await open(t);
  await press("Move fuzzy-match-keys up");
  const names = () => region("Strategies").locator("label code").allInnerTexts();
  await eventually(async () => (await names())[3] === "fuzzy-match-keys");
  await eventually(() => page.evaluate(() => document.activeElement.ariaLabel === "Move fuzzy-match-keys up"));
  await page.getByRole("checkbox", { name: "coerce-types" }).uncheck();
  await says("Refused");
  assert.match(await region("Field errors").innerText(), /orderId.*expected.*integer/s);
  assert.match(await region("Partial data").innerText(), /"orderId": "1042"/);
});

test("markup stays text, and a broken schema gets a message in its place", async (t) => {
  const { page, editor, holds, says } = await open(t);
  const markup = "<img src=x onerror=console.error(1)>";
  await editor("JSON Schema").fill("");
  await editor("Model output").fill(`${markup} {a: '${markup}'}`);
  await holds("Data", { a: markup });
  assert.equal(await page.locator("main img[src]").count(), 0);
  for (const [schema, message] of [
    ['{"type": ', /must be valid JSON/],
    ['{"type": "nope"}', /unusable at type: "nope"/],
  ]) {
    await editor("JSON Schema").fill(schema);
    await page.getByRole("alert").filter({ hasText: message }).waitFor();
    await says("Correct the schema");
    assert.equal(await editor("JSON Schema").innerText(), schema);
  }
  assert.match(await editor("Model output").innerText(), /onerror/);
});

test("typing goes on while a megabyte is repaired", async (t) => {
  const { page, editor, says } = await open(t);
  await editor("JSON Schema").fill("");
  await page.evaluate(
    (text) => navigator.clipboard.writeText(text),
    `[\n${"{id: 1, name: 'Somebody',},\n".repeat(38_000)}`,
  );
  await editor("Model output").press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
  await page.keyboard.type("7]");
  await says("Repaired with 152,000 edits");
  assert.ok((await page.locator("*").count()) < 5000, "only what is in sight is drawn");
});

test("the Tool calls view shows calls, rejections and what Guardrails does", async (t) => {
  const { page, editor, region, says, holds, example } = await open(t);
  await page.getByRole("tab", { name: "Repair" }).press("ArrowRight");
  await holds("Arguments of call 1", { city: "Oslo", days: 3 });
  assert.match(await region("Calls").innerText(), /get_weather\s+hermes/);
  assert.match(await region("Guardrails").innerText(), /execute/);
  await example("A cut-off call");
  await says("1 call rejected");
  assert.match(await region("Rejections").innerText(), /truncated/);
  await example("Answering too early");
  await region("Guardrails")
    .filter({ hasText: /step_blocked.*too early to call answer/ })
    .waitFor();
  await page.getByRole("checkbox", { name: "Require get_weather" }).uncheck();
  await region("Guardrails").filter({ hasText: "execute" }).waitFor();
  await editor("Tools").fill("[1]");
  await says("Correct the tools");
  await editor("Tools").fill("[]");
  await page.getByRole("alert").filter({ hasText: "at least one tool" }).waitFor();
});

test("the Stream view plays to the end, and scrubs back", async (t) => {
  const { page, press, says, holds, example } = await open(t);
  await example("A list that grows");
  await page.getByRole("combobox", { name: "Speed" }).selectOption("100");
  await says("Repaired with");
  await page.getByRole("slider").fill("24");
  await says("still writing");
  await holds("Value so far", [{ title: "Middl" }]);
  await press("Play");
  await says("Repaired with");
});

test("an example does not cost the user their text, and an edit after playback shows its result", async (t) => {
  const { page, editor, press, says, holds, example } = await open(t);
  await editor("JSON Schema").fill("");
  await editor("Model output").fill("[1,]");
  await page.getByRole("tab", { name: "Stream" }).click();
  await says("Repaired with");
  await editor("Model output").fill("[1, 2, 3, 4, 5, 6,]");
  await holds("Value so far", [1, 2, 3, 4, 5, 6]);
  await example("A list that grows");
  await press("Bring it back");
  await holds("Value so far", [1, 2, 3, 4, 5, 6]);
});

test("a share link opens what was shared, and so does a stored one of version 1", async (t) => {
  const first = await open(t);
  await first.editor("JSON Schema").fill("");
  await first.editor("Model output").fill("{雪: '😀'}");
  await first.press("Share");
  await first.page.getByText("Link copied").waitFor();
  await (await open(t, { url: await first.clipboard() })).holds("Data", { 雪: "😀" });
  await first.editor("Model output").fill("[]");
  await eventually(() => first.page.url() === home);

  const stored = readFileSync(new URL("../stored/playground-1.txt", import.meta.url), "utf8").trim();
  const { page, holds, says } = await open(t, { url: home + stored });
  await holds("Arguments of call 1", { text: "Hi" });
  assert.equal(await page.getByRole("combobox", { name: "Finish reason" }).inputValue(), "length");
  assert.ok(await page.getByRole("checkbox", { name: "Require search" }).isChecked());
  await page.getByRole("tab", { name: "Repair" }).click();
  await says("Repaired");
  await holds("Data", { count: 3 });
  assert.equal(await page.getByRole("checkbox", { name: "strip-fences" }).isChecked(), false);
  assert.equal(await page.getByRole("combobox", { name: "Highest risk" }).inputValue(), "guess");
});

test("a lenient reading has a switch, and is kept in a link and in the copied code", async (t) => {
  const stored = readFileSync(new URL("../stored/playground-2.txt", import.meta.url), "utf8").trim();
  const { page, holds, press, clipboard } = await open(t, { url: home + stored });
  await holds("Partial data", { paid: true, total: "$1,200.75" });
  await page.getByRole("checkbox", { name: "numbers" }).check();
  await holds("Data", { paid: true, total: 1200.75 });
  await press("Copy as TypeScript");
  await eventually(async () => (await clipboard()).includes('lenient: ["booleans","numbers"]'));
  await press("Share");
  await eventually(async () => (await clipboard()).includes("#v2."));
  await (await open(t, { url: await clipboard() })).holds("Data", { paid: true, total: 1200.75 });
});

const linkTo = (request, record) =>
  String(
    spawnSync(process.execPath, [cli, "replay", "-", "--link", request, "--playground-url", home], { input: record })
      .stdout,
  );

test("a real model's recorded failure opens by the link that `llmend replay` prints", async (t) => {
  const record = readFileSync(new URL("../stored/record-1.jsonl", import.meta.url));
  const { page, editor, region, says } = await open(t, { url: linkTo("2", record) });
  await says("1 call rejected");
  assert.equal(await editor("Model output").innerText(), "```python\nget_weather(city");
  assert.match(await editor("Tools").innerText(), /Get the weather in a city/);
  assert.equal(await page.getByRole("combobox", { name: "Finish reason" }).inputValue(), "length");
  assert.match(await region("Rejections").innerText(), /get_weather was cut off/);
});

test("recorded JSON opens with its schema and its finish reason, which the repair heeds", async (t) => {
  const proxy = recorded([{ text: '{"city": "Oslo", "days": 1', finish: "length" }]);
  await proxy.chat({
    response_format: { type: "json_schema", json_schema: { name: "it", schema: WEATHER.parameters } },
  });
  const { page, holds, region } = await open(t, { url: linkTo("1", linesOf(await proxy.records(1))) });
  await holds("JSON Schema", WEATHER.parameters);
  const cut = region("Edits").getByText("was cut off");
  await cut.waitFor();
  await page.getByRole("combobox", { name: "Finish reason" }).selectOption("stop");
  await cut.waitFor({ state: "detached" });
  await holds("Data", { city: "Oslo", days: 1 });
});

test("a broken share link gets a message, and the text is kept", async (t) => {
  const { page, editor, press } = await open(t);
  await editor("Model output").fill("[1, 2");
  const holding = (content) => `#v1.${deflateSync(content).toString("base64url")}`;
  for (const [fragment, message] of [
    ["#v1.eJxLTEoGAA", /damaged/],
    ["#what", /damaged/],
    [holding('{"view":"repair"}'), /damaged/],
    [holding(Buffer.alloc(5e7)), /limit of 40 MiB/],
    ["#v3.abc", /version 3/],
  ]) {
    await page.evaluate((hash) => location.assign(hash), fragment);
    await page.getByRole("alert").filter({ hasText: message }).waitFor();
    assert.equal(await editor("Model output").textContent(), "[1, 2");
    await press("Dismiss");
  }
});

test("the code that is copied runs", async (t) => {
  const { page, press, clipboard } = await open(t);
  for (const [view, expected] of [
    ["Repair", /orderId: 1042/],
    ["Tool calls", /execute.*Oslo/s],
    ["Stream", /orderId: 1042/],
  ]) {
    await page.getByRole("tab", { name: view }).click();
    await page.evaluate(() => navigator.clipboard.writeText(""));
    await press("Copy as TypeScript");
    await eventually(clipboard);
    writeFileSync(join(project, "copied.js"), await clipboard());
    assert.match(run(project, process.execPath, ["copied.js"]), expected);
  }
});

test("it calls a backend only when it is pointed at one", async (t) => {
  const backend = await listen(t, (request, response) => {
    response.writeHead(200, { "access-control-allow-origin": "*", "access-control-allow-headers": "*" });
    response.end(request.method === "POST" ? bodyOf("{from: 'a model'}", request.url, true).join("") : "");
  });
  const { page, editor, press, holds } = await open(t, { origins: [backend.url] });
  await editor("JSON Schema").fill("");
  await press("Ask a model");
  await page.getByRole("combobox", { name: "Backend" }).selectOption("llamaserver");
  await editor("Address").fill(backend.url);
  await editor("Address").press("Enter");
  await holds("Data", { from: "a model" });
});

test("it works from any folder of a static host", async (t) => {
  const types = { html: "text/html", js: "text/javascript", css: "text/css", svg: "image/svg+xml" };
  const host = await listen(t, ({ url }, response) => {
    const file = join(project, "node_modules/llmend/pkg/playground", url.replace("/some/folder/", ""));
    response.writeHead(200, { "content-type": types[file.split(".").at(-1)] }).end(readFileSync(file));
  });
  await (await open(t, { url: `${host.url}/some/folder/index.html` })).says("Repaired");
});

for (const [name, options] of Object.entries({
  light: { colorScheme: "light" },
  dark: { colorScheme: "dark" },
  "on a phone": { viewport: { width: 360, height: 740 } },
})) {
  test(`axe finds nothing serious, and nothing is wider than the screen, ${name}`, async (t) => {
    const { page, press, says, example } = await open(t, { ...options, reducedMotion: "reduce" });
    const check = async () => {
      const { violations } = await new AxeBuilder({ page }).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
        [],
      );
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    };
    await says("Repaired").then(check);
    for (const [title, status] of [
      ["A refusal", "Refused"],
      ["Answering too early", "rescued"],
      ["A list that grows", "Repaired"],
    ]) {
      await example(title);
      await says(status).then(check);
    }
    await page.getByRole("slider").fill("30");
    await says("still writing").then(check);
    for (const dialog of ["Examples", "Ask a model"]) {
      await press(dialog).then(check);
      await page.keyboard.press("Escape");
    }
  });
}

test("the command serves only the playground, and says if its port is taken", async () => {
  assert.equal((await fetch(`${home}..%2fcli.js`)).status, 404);
  const { status, stderr } = spawnSync(process.execPath, [cli, "playground", "--port", new URL(home).port], {
    encoding: "utf8",
  });
  assert.deepEqual([status, /address already in use/.test(stderr)], [2, true]);
});

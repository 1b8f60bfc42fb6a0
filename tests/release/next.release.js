// examples/next, built and served from the packed tarball. It takes pkg/ as it is, so it runs after pack.release.js.
// Node sorts the files that it is given, which is why `npm run test:release` calls it twice.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { before, test } from "node:test";
import { launch } from "../browser/support.js";
import { completion, delta, events } from "../js/client/support.js";
import { listen } from "../js/proxy/support.js";
import { emptyProject, installTarball, root, run } from "../package/support.js";

const project = emptyProject();
const browser = await launch();
const NEXT = join(project, "node_modules/next/dist/bin/next");
const ENV = { NEXT_TELEMETRY_DISABLED: "1", NO_COLOR: "1" };

const OTHER_ENTRIES = `import { repairSync } from "llmend/lite";
import { createClient, generateObject } from "llmend/runner";

export const runtime = "edge";

export async function POST() {
  const schema = { type: "array", items: { type: "integer" } };
  const client = createClient({ backend: "openai", baseUrl: process.env.MODEL_URL, model: "m" });
  const { data } = await generateObject({ client, schema, prompt: "Count." });
  return Response.json({ lite: repairSync(schema, "['1',]"), runner: data });
}`;

before(() => {
  const example = join(root, "examples/next");
  cpSync(example, project, {
    recursive: true,
    filter: (path) => !/node_modules|\.next$/.test(path.slice(example.length)),
  });
  mkdirSync(join(project, "app/api/entries"));
  writeFileSync(join(project, "app/api/entries/route.js"), OTHER_ENTRIES);
  run(project, "npm", ["install"]);
  installTarball(project);
  run(project, process.execPath, [NEXT, "build"], ENV);
});

/** Runs `next start` until the test ends, and returns its URL. */
async function start(t, MODEL_URL = "") {
  const options = { cwd: project, env: { ...process.env, ...ENV, MODEL_URL }, stdio: ["ignore", "pipe", "inherit"] };
  const server = spawn(process.execPath, [NEXT, "start", "--hostname", "127.0.0.1", "--port", "0"], options);
  t.after(() => server.kill());
  for await (const line of createInterface(server.stdout)) {
    const [url] = line.match(/http:\S+/) ?? [];
    if (url) return url;
  }
  assert.fail("next start ended before it served anything");
}

async function post(url) {
  const response = await fetch(url, { method: "POST", body: '{"dish": "pancakes"}' });
  assert.equal(response.status, 200, url);
  return response.json();
}

async function orderInBrowser(t, url) {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(url);
  await page.getByRole("button").click();
  return page;
}

test("with no model server, both runtimes and the page repair the sample", async (t) => {
  const url = await start(t);
  for (const [route, expected] of Object.entries({ node: "nodejs", edge: "edge" })) {
    const { recipe, runtime } = await post(`${url}/api/${route}`);
    assert.deepEqual([runtime, recipe.title, recipe.minutes, recipe.steps.length], [expected, "Pancakes", 20, 3]);
  }
  const page = await orderInBrowser(t, url);
  await page.getByText("Done").waitFor();
  assert.equal(await page.getByRole("listitem").count(), 3);
});

test("the component renders what has come while the model is still writing", async (t) => {
  let reply;
  const model = await listen(t, (_, response) => {
    reply = response.writeHead(200, { "content-type": "text/event-stream" });
    reply.write(events(delta({ content: "{title: 'Toast', steps: ['Slice the br" })));
  });
  const page = await orderInBrowser(t, await start(t, `${model.url}/v1`));
  const shown = () => page.locator("article :is(h1, p, li)").allTextContents();
  await page.getByText("Slice the br").waitFor();
  assert.deepEqual(await shown(), ["Toast", "Slice the br", "Writing…"]);
  reply.end(events(delta({ content: "ead.'], minutes: '3'}" }, "stop")));
  await page.getByText("Done").waitFor();
  assert.deepEqual(await shown(), ["Toast", "3 minutes", "Slice the bread.", "Done"]);
});

test("llmend/lite and llmend/runner work on the edge", async (t) => {
  const model = await listen(t, (_, response) => response.end(JSON.stringify(completion({ content: "[1, '2',]" }))));
  assert.deepEqual(await post(`${await start(t, model.url)}/api/entries`), { lite: [1], runner: [1, 2] });
});

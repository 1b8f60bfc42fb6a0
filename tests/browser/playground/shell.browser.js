// What surrounds the views: the header, the dialogs, and the command that serves the page.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { listen } from "../../js/proxy/support.js";
import { cli, home, open, project } from "./support.js";

test('"no code to copy" goes away when it is no longer true', async (t) => {
  const { page, editor, press, alerts, view, accessible } = await open(t);
  const notice = page.getByText("no code to copy");
  await editor("JSON Schema").fill("{");
  await press("Copy as TypeScript");
  await alerts("no code to copy until the schema is valid JSON").then(accessible);
  await editor("JSON Schema").fill('{"type"');
  assert.ok(await notice.isVisible());
  await view("Tool calls");
  await notice.waitFor({ state: "detached" });
  await view("Repair");
  await press("Copy as TypeScript");
  await notice.waitFor();
  await editor("JSON Schema").fill("{}");
  await notice.waitFor({ state: "detached" });
});

test("on a phone, each button of the header shows its label and is at least 44 px wide and high", async (t) => {
  const { page, says } = await open(t, { viewport: { width: 390, height: 844 } });
  await says("Repaired");
  const buttons = await page.locator(".top button").evaluateAll((all) =>
    all.map((button) => {
      const label = document.createRange();
      label.selectNode(button.lastChild);
      const [box, text] = [button.getBoundingClientRect(), label.getBoundingClientRect()];
      return [button.textContent, box.width >= 44 && box.height >= 44 && text.width > 20 && text.width <= box.width];
    }),
  );
  const labels = "Repair,Tool calls,Stream,Examples,Ask a model,Records,History,Copy as TypeScript,Share,Theme";
  assert.deepEqual(
    buttons,
    labels.split(",").map((label) => [label, true]),
  );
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
    const { page, press, says, example, accessible } = await open(t, { ...options, reducedMotion: "reduce" });
    await says("Repaired").then(accessible);
    for (const [title, status] of [
      ["A refusal", "Refused"],
      ["Answering too early", "rescued"],
      ["A list that grows", "Repaired"],
    ]) {
      await example(title);
      await says(status).then(accessible);
    }
    await page.getByRole("slider").fill("30");
    await says("still writing").then(accessible);
    for (const dialog of ["Examples", "Ask a model", "Records", "History"]) {
      await press(dialog).then(accessible);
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

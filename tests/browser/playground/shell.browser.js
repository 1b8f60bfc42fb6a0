// What surrounds the views: the header, the dialogs, and the command that serves the page.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bodyOf } from "../../js/proxy/model.js";
import { listen } from "../../js/proxy/support.js";
import { cli, home, open, project } from "./support.js";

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
    for (const dialog of ["Examples", "Ask a model"]) {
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

// The packed playground, served by its own command, in real Chromium.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after } from "node:test";
import AxeBuilder from "@axe-core/playwright";
import { eventually } from "../../js/proxy/support.js";
import { emptyProject, installTarball } from "../../package/support.js";
import { launch } from "../support.js";

export const project = emptyProject();
installTarball(project);
export const cli = join(project, "node_modules/llmend/pkg/cli.js");
const server = spawn(process.execPath, [cli, "playground", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
after(() => server.kill());
export const [home] = String((await once(server.stdout, "data"))[0]).match(/http:\S+/);
const browser = await launch();

/** The test fails on any error in the console, and on any request to an origin that it does not name. */
export async function open(t, { url = home, origins = [], ...options } = {}) {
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
    accessible: () => checkAccessible(page),
    clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
  };
}

/** Fails if axe finds anything serious, or if the page is wider than the screen. */
async function checkAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}

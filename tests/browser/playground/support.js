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

/**
 * The test fails on any error in the console, and on any request to an origin that it does not name in `origins`.
 * Chromium itself logs each request that fails, so those lines are allowed for the origins in `failing`.
 * `before` runs in each page ahead of the playground's own code.
 */
export async function open(t, { url = home, origins = [], failing = [], before, ...options } = {}) {
  const context = await browser.newContext({
    viewport: { width: 1360, height: 860 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  const faults = [];
  const isExpected = (message) =>
    /^(Failed to load resource|Access to fetch at)/.test(message.text()) &&
    failing.some((origin) => `${message.location().url} ${message.text()}`.includes(origin));
  context.on("console", (message) => message.type() === "error" && !isExpected(message) && faults.push(message.text()));
  context.on("weberror", (error) => faults.push(error.error()));
  context.on(
    "request",
    (request) =>
      [url, ...origins, ...failing].some((it) => new URL(it).origin === new URL(request.url()).origin) ||
      faults.push(request.url()),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  if (before) await context.addInitScript(before);
  return openTab(context, url);
}

async function openTab(context, url) {
  const page = await context.newPage();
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
    /** Waits until an editor holds exactly this text. It has to be one line. */
    reads: (name, text) => eventually(async () => (await editor(name).textContent()) === text),
    alerts: (text) => page.getByRole("alert").filter({ hasText: text }).waitFor(),
    view: (name) => page.getByRole("tab", { name }).click(),
    /** Another tab of the same browser. */
    newTab: (address = home) => openTab(context, address),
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

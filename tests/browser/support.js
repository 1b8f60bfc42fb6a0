import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { chromium } from "playwright-core";

/** The Chromium on the PATH, or the one that LLMEND_CHROMIUM names. */
export function startChromium() {
  const executablePath =
    process.env.LLMEND_CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** It is closed when the tests end. */
export async function launch() {
  const browser = await startChromium();
  after(() => browser.close());
  return browser;
}

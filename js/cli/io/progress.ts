import { fstatSync } from "node:fs";
import yoctoSpinner from "yocto-spinner";
import type { Input } from "./input.js";

const REFRESH_MS = 100;

/** Shows `status()` on the terminal's last line while `work` runs. Whatever is written meanwhile goes above it. */
export async function withProgress(input: Input, status: () => string, work: () => Promise<void>): Promise<void> {
  const isAnimated = process.stderr.isTTY && process.env.TERM !== "dumb" && !("CI" in process.env);
  // The spinner cannot make way for what the user types, or for what the next program in a pipeline prints.
  if (!isAnimated || input.isTyped || fstatSync(1).isFIFO()) return work();

  const spinner = yoctoSpinner({ text: status() }).start();
  const timer = setInterval(() => {
    spinner.text = status();
  }, REFRESH_MS);
  try {
    await work();
  } finally {
    clearInterval(timer);
    spinner.stop();
  }
}

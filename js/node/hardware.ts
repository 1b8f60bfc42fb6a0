import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { HardwareDetectionError } from "../client/errors.js";

/** The window that Ollama is given, by the memory of all NVIDIA GPUs together. */
export async function windowForGpu(): Promise<number> {
  const gigabytes = await gpuGigabytes();
  return gigabytes >= 48 ? 262144 : gigabytes >= 24 ? 32768 : 4096;
}

/** 0 if it is not known. */
async function gpuGigabytes(): Promise<number> {
  const query = ["--query-gpu=memory.total", "--format=csv,noheader,nounits"];
  const { stdout } = await promisify(execFile)("nvidia-smi", query, { timeout: 10_000 }).catch((cause) => {
    // Any other failure means that there is no such GPU, or no driver.
    if (!cause.killed) return { stdout: "" };
    const message = 'nvidia-smi did not answer. To do without it, use `budgetMode` "manual" and `budgetTokens`.';
    throw new HardwareDetectionError(message, { cause });
  });
  const mebibytes = stdout.split("\n").reduce((sum, line) => sum + (Number(line) || 0), 0);
  // A card that is sold as 24 GB reports a little less.
  return Math.round(mebibytes / 1024);
}

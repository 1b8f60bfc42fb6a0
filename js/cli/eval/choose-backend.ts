// Decides what `--backend` is when the command has only `--backend-url`.
import { BACKENDS } from "../../client/options.js";
import type { BackendName } from "../../client/types.js";
import type { Row } from "../../eval/results/row.js";
import type { BackendOptions } from "../../eval/run/types.js";
import { BackendDetector } from "../../node/detect-backend.js";
import { setupOf } from "../../proxy/options.js";
import type { BackendFlags } from "./backend.js";

/**
 * Asks the server what it is, as the proxy does. The backend is part of each row's configuration, so the model's rows in
 * `done` count too: under another backend, their runs would all be made again. `notice` tells the user what was chosen.
 */
export async function chooseBackend(
  { backendUrl, backendPort, backendCapability }: BackendFlags,
  { apiKey, fetch, model }: BackendOptions,
  done: Row[],
): Promise<{ backend: BackendName; notice: string }> {
  const setup = setupOf({
    backendUrl: backendUrl as string,
    backendPort,
    backendCapability,
    backendApiKey: apiKey,
    fetch,
  });
  const detected = await new BackendDetector(setup).detect([]);
  const stored = new Set(
    done.filter((row) => row.model === model && row.mode === (backendCapability ?? "native")).map((row) => row.backend),
  );
  if (!detected) {
    const names = ["openai", ...Object.keys(BACKENDS)] as BackendName[];
    const backend = names.find((name) => stored.has(name)) ?? "openai";
    return {
      backend,
      notice: `The server did not say what it is, so it is treated as ${backend}. Pass --backend to change that.`,
    };
  }
  if (stored.has("openai") && !stored.has(detected)) {
    const notice =
      `The server is ${detected}, but this model's rows were made with --backend openai, so the new rows are too. ` +
      `That backend can miss a cut prompt or a dropped call. To start again, pass --backend ${detected}.`;
    return { backend: "openai", notice };
  }
  return { backend: detected, notice: `Detected the backend: ${detected}.` };
}

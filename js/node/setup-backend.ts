import { checkIsObject } from "../arguments.js";
import { BudgetResolutionError } from "../client/errors.js";
import { ContextManager } from "../runner/context/manager.js";
import { TieredCompact } from "../runner/context/strategies.js";
import { ServerManager } from "./server-manager.js";
import type { BackendSetup, SetupBackendOptions } from "./types.js";

/**
 * Starts a model server, and gives what a `WorkflowRunner` needs to run on it.
 *
 * @example
 * const { server, client, contextManager } = await setupBackend({ backend: "llamaserver", gguf: "qwen3-4b.gguf" });
 */
export async function setupBackend(options: SetupBackendOptions): Promise<BackendSetup> {
  checkIsObject(options);
  const { onCompact, contextThresholds, onContextThreshold, ...serverOptions } = options;
  const reporting = { onCompact, contextThresholds, onContextThreshold };
  const contextWith = (budgetTokens: number) =>
    new ContextManager({ strategy: new TieredCompact(), budgetTokens, ...reporting });
  // Check these options first, since loading a model is slow.
  contextWith(1);
  let problem = "The server does not report its context window, so there is no budget to compact to.";
  const server = new ServerManager({
    ...serverOptions,
    onWarning: (message) => {
      problem = message;
    },
  });
  await server.start();
  if (server.contextLength) {
    return { server, client: server.createClient(), contextManager: contextWith(server.contextLength) };
  }
  await server.stop();
  throw new BudgetResolutionError(problem);
}

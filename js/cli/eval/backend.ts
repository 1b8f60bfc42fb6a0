import { DEFAULT_BUDGET_TOKENS } from "../../eval/run/model.js";
import type { BackendOptions } from "../../eval/run/types.js";
import { backendKeyInEnvironment } from "../../node/access.js";
import { BackendAgent } from "../../node/backend-agent.js";
import { LAUNCH_RULES, modelOf } from "../../node/launch.js";
import { ServerManager } from "../../node/server-manager.js";
import type { ProxyServerOptions, ServerOptions } from "../../node/types.js";
import { setupOf } from "../../proxy/options.js";

export type BackendFlags = Omit<ProxyServerOptions, "fetch" | "onEvent">;

/** The client's options, and a `server` if llmend has to start one. */
export function backendOf(flags: BackendFlags): { options: BackendOptions; server?: ServerManager } {
  const { backendUrl, backendPort, backendCapability, gguf, modelPath, extraFlags, budgetMode, budgetTokens } = flags;
  const { backend = "openai", model, backendApiKey = backendKeyInEnvironment() } = flags;
  const agent = new BackendAgent();
  const fetch = agent.fetch.bind(agent) as BackendOptions["fetch"];
  const options = {
    backend,
    apiKey: backendApiKey,
    capability: backendCapability,
    timeout: flags.backendTimeout,
    fetch,
  };
  if (backendUrl === undefined) {
    if (backend === "openai" || backend === "anthropic") {
      throw new TypeError(
        "There is no model to run. Pass `backendUrl`, a `backend` that llmend can start, or `simulate`",
      );
    }
    const launch = { gguf, modelPath, extraFlags, budgetMode, budgetTokens, backendPort, backendCapability };
    const serverOptions: ServerOptions = { backend, model, backendApiKey, ...launch };
    const server = new ServerManager(serverOptions);
    return { server, options: { ...options, baseUrl: server.url, model: modelOf(serverOptions) } };
  }

  const launchFlag = Object.entries(flags).find(([name, value]) => LAUNCH_RULES.has(name) && value !== undefined)?.[0];
  if (launchFlag) throw new TypeError(`\`${launchFlag}\` is for a server that llmend starts, not for \`backendUrl\``);
  if (!model) throw new TypeError("`model` is required, since the rows have to name it");
  const { config } = setupOf({ backend, backendUrl, backendPort, backendCapability, budgetMode, budgetTokens });
  const baseUrl = config.origin + config.path + config.query;
  // Ollama would otherwise silently cut a prompt that is within the budget.
  const contextLength = backend === "ollama" ? (budgetTokens ?? DEFAULT_BUDGET_TOKENS) : undefined;
  return { options: { ...options, baseUrl, model, contextLength } };
}

import type { ProxyOptions } from "../types.js";
import type { ProxyRecord } from "./types.js";

/** The options that a replay needs. This is an allowlist, so that a new option with a secret is not recorded. */
const KEPT = [
  "backendPort",
  "backendCapability",
  "model",
  "maxRetries",
  "maxToolErrors",
  "rescue",
  "noRescue",
  "repair",
  "injectRespondTool",
  "bareText",
  "observe",
  "reasoningReplay",
] as const;

/** Picks out the proxy's options that the recorder needs. */
export function recordSetupOf(options: ProxyOptions, managed: ProxyRecord["managed"]) {
  const { onRecord, onRecordError, recordOnlyFaults: onlyFaults } = options;
  // The query is dropped, because it may hold a key.
  const { origin, pathname } = new URL(options.backendUrl);
  const kept = KEPT.filter((name) => options[name] !== undefined).map((name) => [name, options[name]]);
  return {
    ...{ onRecord, onRecordError, onlyFaults },
    options: { backendUrl: origin + pathname, ...Object.fromEntries(kept) } as ProxyOptions,
    managed: managed && { contextLength: managed.contextLength },
  };
}

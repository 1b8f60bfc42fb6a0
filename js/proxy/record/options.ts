import type { ProxyOptions } from "../types.js";
import type { ProxyRecord } from "./types.js";

/** The options that a replay needs. They are listed, so that a new one which holds a secret stays out. */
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

/** What the recorder needs of the proxy's options. */
export function recordSetupOf(options: ProxyOptions, managed: ProxyRecord["managed"]) {
  const { onRecord, onRecordError, recordOnlyFaults: onlyFaults } = options;
  // A URL's query may hold a key.
  const { origin, pathname } = new URL(options.backendUrl);
  const kept = KEPT.filter((name) => options[name] !== undefined).map((name) => [name, options[name]]);
  return {
    ...{ onRecord, onRecordError, onlyFaults },
    options: { backendUrl: origin + pathname, ...Object.fromEntries(kept) } as ProxyOptions,
    managed: managed && { contextLength: managed.contextLength },
  };
}

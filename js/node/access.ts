// Who may use a proxy that has a port: where its keys come from, and which host names it answers to.
import { readFileSync } from "node:fs";
import { BlockList, isIPv6 } from "node:net";
import { ofType, rules } from "../arguments.js";
import { CHECKED_APART } from "../client/options.js";
import { callerKeyOf } from "../proxy/callers.js";
import type { AccessOptions, ProxyServerOptions } from "./types.js";

export const DEFAULT_HOST = "127.0.0.1";

export const ACCESS_RULES = rules<AccessOptions>({
  apiKeyFile: CHECKED_APART,
  noAuth: ofType("boolean"),
  allowHost: ['a host name such as "llm.example.com", or a list of them', (value) => [value].flat().every(isHost)],
});

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

/** `BlockList` also knows the mapped forms, such as `::ffff:127.0.0.1`. */
function isLoopback(host: string): boolean {
  return host.toLowerCase() === "localhost" || LOOPBACK.check(host, isIPv6(host) ? "ipv6" : "ipv4");
}

function isHost(value: unknown): boolean {
  return typeof value === "string" && /^(\*|[^\s/?#@*,]+)$/.test(value) && URL.canParse(`http://${value}`);
}

/** The names that a request's `Host` may have, given the address that the proxy is bound to. Nothing, if any will do. */
export function allowedHosts({ allowHost, host }: ProxyServerOptions, address: string): string[] | undefined {
  const listed = [allowHost ?? []].flat();
  if (listed.includes("*") || (listed.length === 0 && !isLoopback(address))) return undefined;
  return [...listed, host].filter(isHost).map((name) => new URL(`http://${name}`).hostname);
}

/** The callers' keys and the backend's, from the options or else the environment. */
export function keysOf(options: ProxyServerOptions): Pick<ProxyServerOptions, "apiKey" | "backendApiKey"> {
  const { LLMEND_BACKEND_API_KEY, FORGE_BACKEND_API_KEY } = process.env;
  const { backendApiKey = LLMEND_BACKEND_API_KEY || FORGE_BACKEND_API_KEY, noAuth } = options;
  const apiKey = callerEntries(options);
  if (apiKey !== undefined && noAuth) {
    throw new TypeError("`noAuth` cannot go with `apiKey`, `apiKeyFile` or LLMEND_API_KEY");
  }
  if (backendApiKey && apiKey === undefined && !noAuth && !isLoopback(options.host || DEFAULT_HOST)) {
    throw new TypeError(
      "With this `host`, anyone who can reach the proxy could use the backend's key. " +
        "Give callers keys with `apiKey` or `apiKeyFile`, or pass `noAuth` if something else keeps strangers out",
    );
  }
  return { apiKey, backendApiKey };
}

function callerEntries({ apiKey, apiKeyFile }: ProxyServerOptions): ProxyServerOptions["apiKey"] {
  if (apiKeyFile !== undefined) return [apiKey ?? [], entriesIn(readKeyFile(apiKeyFile), "`apiKeyFile`")].flat();
  const { LLMEND_API_KEY } = process.env;
  return apiKey !== undefined || LLMEND_API_KEY === undefined ? apiKey : entriesIn(LLMEND_API_KEY, "LLMEND_API_KEY");
}

/** The error does not show the path, which may be a key that was given to the wrong option. */
function readKeyFile(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new TypeError(`\`apiKeyFile\` must be a readable file in UTF-8 (${(error as NodeJS.ErrnoException).code})`);
  }
}

/** One key a line. A comment runs from a `#` at the start of a line or after a blank. */
function entriesIn(text: string, source: string): string[] {
  const lines = text.split(/\r\n?|\n/).map((line) => line.replace(/(^|\s)#.*/s, "").trim());
  for (const [index, line] of lines.entries()) if (line) callerKeyOf(line, `Line ${index + 1} of ${source}`);
  const entries = lines.filter(Boolean);
  if (entries.length === 0) throw new TypeError(`${source} holds no key`);
  return entries;
}

// Access control for a proxy that listens on a port: where its keys come from, and which host names it accepts.
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { BlockList, isIPv6 } from "node:net";
import { ofType, rules } from "../arguments.js";
import { CHECKED_APART } from "../client/options.js";
import { type CallerKey, callerKeyOf, callerKeysOf } from "../proxy/callers.js";
import { systemCause } from "./system-cause.js";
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

/** The names allowed in a request's `Host`, given the address that the proxy is bound to. `undefined` allows any. */
export function allowedHosts({ allowHost, host }: ProxyServerOptions, address: string): string[] | undefined {
  const listed = [allowHost ?? []].flat();
  if (listed.includes("*") || (listed.length === 0 && !isLoopback(address))) return undefined;
  return [...listed, host].filter(isHost).map((name) => new URL(`http://${name}`).hostname);
}

export const backendKeyInEnvironment = () => process.env.LLMEND_BACKEND_API_KEY || process.env.FORGE_BACKEND_API_KEY;

/** The callers' keys and the backend's, from the options or else the environment. */
export function keysOf(options: ProxyServerOptions): { callerKeys?: CallerKey[]; backendApiKey?: string } {
  const { backendApiKey = backendKeyInEnvironment(), noAuth } = options;
  const callerKeys = callerKeysIn(options);
  if (callerKeys && noAuth) {
    throw new TypeError("`noAuth` cannot go with `apiKey`, `apiKeyFile` or LLMEND_API_KEY");
  }
  if (backendApiKey && !callerKeys && !noAuth && !isLoopback(options.host || DEFAULT_HOST)) {
    throw new TypeError(
      "With this `host`, anyone who can reach the proxy could use the backend's key. " +
        "Give callers keys with `apiKey` or `apiKeyFile`, or pass `noAuth` if something else keeps strangers out",
    );
  }
  return { callerKeys, backendApiKey };
}

function callerKeysIn({ apiKey, apiKeyFile }: ProxyServerOptions): CallerKey[] | undefined {
  if (apiKeyFile !== undefined) {
    const given = [apiKey ?? []].flat().map((entry) => callerKeyOf(entry, "`apiKey`"));
    return [...given, ...keysInLines(readKeyFile(apiKeyFile), "`apiKeyFile`")];
  }
  const { LLMEND_API_KEY } = process.env;
  return (
    callerKeysOf(apiKey) ?? (LLMEND_API_KEY === undefined ? undefined : keysInLines(LLMEND_API_KEY, "LLMEND_API_KEY"))
  );
}

/** Errors leave out the path, because it may be a key that was passed to the wrong option. */
function readKeyFile(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const failure = error as NodeJS.ErrnoException;
    throw new TypeError(
      `\`apiKeyFile\` must be a readable file (${failure.errno ? systemCause(failure) : failure.code})`,
    );
  }
  if (!isUtf8(bytes)) throw new TypeError("`apiKeyFile` is not in UTF-8. Save it in that encoding");
  return bytes.toString();
}

/** Parses one key per line. A `#` at the start of a line, or after a space, starts a comment. */
function keysInLines(text: string, source: string): CallerKey[] {
  const lines = text.split(/\r\n?|\n/).map((line) => line.replace(/(^|\s)#.*/s, "").trim());
  const keys = lines.flatMap((line, index) => (line ? callerKeyOf(line, `Line ${index + 1} of ${source}`) : []));
  if (keys.length === 0) throw new TypeError(`${source} holds no key`);
  return keys;
}

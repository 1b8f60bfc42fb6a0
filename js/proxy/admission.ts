// The checks that a request must pass before it goes to the backend: its host, origin, credential and size.
import { withoutBearer } from "./callers.js";
import type { Setup } from "./options.js";
import { Refusal } from "./response.js";
import type { ProxyProtocol } from "./types.js";

/**
 * Matches `localhost` and IP addresses. A web page can point its own domain at this machine (DNS rebinding), but its
 * requests then carry that domain as their `Host`, and never one of these.
 */
const UNFORGEABLE_HOST = /^(localhost|[\d.]+|\[.*\])$/;

export function checkHost({ hostname }: URL, { hosts }: Setup): void {
  if (!hosts || UNFORGEABLE_HOST.test(hostname) || hosts.includes(hostname)) return;
  const summary = "The request's Host is not allowed. Start the proxy with `--allow-host` to allow one.";
  const message = `${summary} This one is "${hostname}".`;
  throw new Refusal({ status: 403, code: "host_not_allowed", message, summary });
}

export function isAllowedOrigin(origin: string, url: URL, { origins }: Setup): boolean {
  return (
    origins.includes(origin) || origins.includes("*") || (origin === url.origin && UNFORGEABLE_HOST.test(url.hostname))
  );
}

export function corsHeaders(origin: string, { method, headers }: Request): Record<string, string> {
  const preflight = method === "OPTIONS" && {
    "access-control-allow-methods": "GET, POST, OPTIONS",
    "access-control-allow-headers": headers.get("access-control-request-headers") ?? "*",
    "access-control-max-age": "600",
  };
  const exposed = "retry-after, x-should-retry";
  return {
    "access-control-allow-origin": origin,
    "access-control-expose-headers": exposed,
    vary: "Origin",
    ...preflight,
  };
}

const conflict = (message: string) => new Refusal({ status: 400, code: "multiple_credentials", message });

/** Picks the headers to pass on to the backend. Throws if they and the proxy's own key would be two credentials. */
export function forwardedHeaders(headers: Headers, protocol: ProxyProtocol, setup: Setup): [string, string][] {
  const { config, callerKeys } = setup;
  const isToAnthropic = config.backend === "anthropic";
  const isWithinProtocol = isToAnthropic === (protocol === "messages");
  const [native, other] = isToAnthropic ? ["x-api-key", "authorization"] : ["authorization", "x-api-key"];
  // If the proxy has keys for its callers, a caller's credential is for the proxy, and is not passed on.
  const credentials = (callerKeys ? [] : [native, other]).flatMap((name) => {
    const value = headers.get(name)?.trim() ?? "";
    // `Headers` joins the values of a repeated header.
    if (value.includes(",")) throw conflict(`The header ${name} is repeated. Send one credential.`);
    const token = name === "authorization" ? withoutBearer(value) : value;
    return token ? [{ name, value, token }] : [];
  });
  const [first, second] = credentials;
  if (first && config.apiKey) {
    throw conflict("The proxy has a backend key of its own, and the request has a credential too. Send none.");
  }
  if (second && second.token !== first?.token) {
    throw conflict("The headers authorization and x-api-key hold different credentials. Send one.");
  }
  const passed = ["anthropic-version", "anthropic-beta"].flatMap((name): [string, string][] => {
    const value = isToAnthropic && isWithinProtocol && headers.get(name);
    return value ? [[name, value]] : [];
  });
  if (!first) return passed;
  if (isWithinProtocol) return [[first.name, first.value], ...passed];
  return [[native, isToAnthropic ? first.token : `Bearer ${first.token}`]];
}

export function checkHasCredential({ backend, apiKey, headers }: Setup["config"]): void {
  if (backend !== "anthropic" || apiKey || headers.some(([name]) => !name.startsWith("anthropic-"))) return;
  const message =
    "Anthropic needs a key. Start the proxy with `--backend-api-key`, or without `--api-key` to pass on the caller's.";
  throw new Refusal({ status: 401, code: "missing_credential", message });
}

/** Reads the next chunk of a request's body. At the end, the result has no `value`. */
export type ReadChunk = () => Promise<{ value?: Uint8Array }>;

/** Reads a request's body. Throws a 413 refusal as soon as the body is known to be over `limit` bytes. */
export async function readBody(headers: Headers, read: ReadChunk, limit: number): Promise<Uint8Array> {
  const checkSize = (bytes: number) => {
    if (bytes <= limit) return;
    const message = `The request is larger than the limit of ${limit} bytes, which \`--max-body-bytes\` sets.`;
    throw new Refusal({ status: 413, code: "request_too_large", message });
  };
  if ((headers.get("content-encoding") ?? "identity") !== "identity") {
    throw new Refusal({ status: 415, code: "unsupported_encoding", message: "The body must not be compressed." });
  }
  checkSize(Number.parseInt(headers.get("content-length") ?? "", 10) || 0);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let chunk = await read(); chunk.value; chunk = await read()) {
    size += chunk.value.length;
    checkSize(size);
    chunks.push(chunk.value);
  }
  const body = new Uint8Array(size);
  let offset = 0;
  for (const chunk of chunks) {
    body.set(chunk, offset);
    offset += chunk.length;
  }
  return body;
}

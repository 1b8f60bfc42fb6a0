// The routes that the backend answers itself, such as `/v1/models` and `/v1/messages/count_tokens`.
import { type Ended, RoundTrip } from "../client/round-trip.js";
import { member } from "../member.js";
import { withCore } from "../wasm/instance.js";
import type { Job } from "./relay.js";
import { type Failure, type HttpResponse, jsonResponse, Refusal } from "./response.js";

export type Link = Pick<Job, "config" | "settings" | "known" | "fetch" | "signal">;

const MAX_FORWARDED_BYTES = 16 * 1024 * 1024;

function refusal({ config }: Link, { ending, code }: Ended, status?: number, body = ""): Failure {
  return JSON.parse(withCore((core) => core.proxyFailure(JSON.stringify(config), ending, code, status, body)));
}

async function ask(link: Link, route: string, query: string, body?: Uint8Array) {
  const { config, fetch, signal } = link;
  const joined = config.query && query ? `${config.query}&${query.slice(1)}` : config.query || query;
  const target = JSON.stringify({ ...config, query: joined });
  const http = new RoundTrip(config.timeout, signal);
  const chunks: Uint8Array[] = [];
  let ended: Ended;
  let response: Awaited<ReturnType<typeof http.open>>;
  try {
    response = await http.open((signal) => withCore((core) => core.proxyForward(target, route, body, signal, fetch)));
    for (let size = 0, chunk = await http.read(); chunk; chunk = await http.read()) {
      size += chunk.length;
      if (size > MAX_FORWARDED_BYTES) {
        const message = `The backend sent more than the limit of ${MAX_FORWARDED_BYTES} bytes for this route.`;
        throw new Refusal({ status: 502, code: "backend_error", message });
      }
      chunks.push(chunk);
    }
  } finally {
    ended = http.close();
  }
  // A browser gives a redirect the status 0.
  if (!response?.status || ended.ending !== "complete") throw new Refusal(refusal(link, ended, response?.status));
  return { status: response.status, headers: response.headers, text: await new Blob(chunks as BlobPart[]).text() };
}

export async function forward(link: Link, { pathname, search }: URL): Promise<HttpResponse> {
  const { status, headers, text } = await ask(link, pathname, search);
  // A server that refuses a key may quote only a part of it, which redaction would not find.
  if (status === 401 || status === 403) throw new Refusal(refusal(link, { ending: "complete" }, status));
  const passed = ["content-type", "retry-after"].map((name) => [name, headers.get(name)]).filter(([, value]) => value);
  const body = withCore((core) => core.proxyRedact(JSON.stringify(link.config), text, status >= 300));
  return { status, headers: Object.fromEntries(passed), body: body || null };
}

/** Counts a request's tokens. It asks the backend, and falls back on an estimate if the backend cannot count. */
export async function countTokens(link: Link, bytes: Uint8Array): Promise<HttpResponse> {
  const { config, settings, known, signal } = link;
  const setup = JSON.stringify({ config, settings, known });
  const [count, body] = withCore((core) => core.proxyCount(setup, bytes));
  const { Err: failure, Ok: estimate } = JSON.parse(count);
  if (failure) throw new Refusal(failure);
  const asking = config.backend === "ollama" ? undefined : ask(link, "/v1/messages/count_tokens", "", body);
  const counted = await asking?.catch(() => signal.throwIfAborted());
  if (counted) {
    const { status, headers, text } = counted;
    if (status === 200 && hasCount(text)) return jsonResponse(text);
    // Only Anthropic's 4xx is passed on. Another server's may just mean that it has no Messages API.
    const isRefusal =
      config.backend === "anthropic" && status >= 400 && status < 500 && status !== 404 && status !== 405;
    if (isRefusal) {
      const retryAfter = headers.get("retry-after");
      throw new Refusal({ ...refusal(link, { ending: "complete" }, status, text), retryAfter });
    }
  }
  return jsonResponse(JSON.stringify({ input_tokens: estimate }));
}

function hasCount(text: string): boolean {
  try {
    return Number.isInteger(member(JSON.parse(text), "input_tokens"));
  } catch {
    return false;
  }
}

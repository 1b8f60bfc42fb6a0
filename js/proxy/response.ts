// The proxy's responses as plain objects, before they become a web `Response` or are written to a Node socket.

import { withCore } from "../wasm/instance.js";
import type { ProxyFailure } from "../wasm/protocol.js";
import type { ProxyProtocol } from "./types.js";

/** The status that is logged and recorded if the client left before it got one. */
export const CLIENT_LEFT = 499;

export interface HttpResponse {
  status: number;
  headers: Record<string, string>;
  body: string | Uint8Array<ArrayBuffer> | ReadableStream<Uint8Array> | null;
}

/** An error to report. `message` is for the client. `summary` is for the log, and quotes no request or reply. */
export interface Failure extends ProxyFailure {
  retryAfter?: string | null;
}

/** Thrown to end a request with an error, which the client gets in the format of its own protocol. */
export class Refusal extends Error {
  readonly failure: Failure;

  constructor(failure: Omit<Failure, "summary"> & { summary?: string }) {
    super(failure.message);
    this.failure = { summary: failure.message, ...failure };
  }
}

export function jsonResponse(body: HttpResponse["body"], status = 200): HttpResponse {
  return { status, headers: { "content-type": "application/json" }, body };
}

export function errorResponse(protocol: ProxyProtocol, { status, code, message, retryAfter }: Failure): HttpResponse {
  const response = jsonResponse(
    withCore((core) => core.proxyError(protocol, status, code, message, false)),
    status,
  );
  if (retryAfter) response.headers["retry-after"] = retryAfter;
  if (status === 401) response.headers["www-authenticate"] = "Bearer";
  // Otherwise the SDKs would retry the request, and spend all the proxy's retries again.
  if (code === "retries_exhausted") response.headers["x-should-retry"] = "false";
  return response;
}

/** Anything but a `Refusal` is a bug, or a `fetch` that breaks its contract, and becomes a 500. */
export function failureOf(error: unknown): Failure {
  if (error instanceof Refusal) return error.failure;
  const message = `The proxy failed: ${error instanceof Error ? error.message : "an unknown fault"}`;
  return { status: 500, code: "internal_error", message, summary: message };
}

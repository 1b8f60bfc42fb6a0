// Takes credentials out of what the proxy logs or records. `src/backend/secrets.rs` knows how they may be spelled.
import { withCore } from "../wasm/instance.js";
import type { Setup } from "./options.js";
import type { ProxyEvent } from "./types.js";

export type Redact = (text: string) => string;

/** Only `inError` removes keys of under seven characters. Such a key, like `none`, may be an ordinary word. */
export interface Redactor {
  inError: Redact;
  inContent: Redact;
}

/** Makes a redactor for the backend's key and the callers' keys. With no callers' keys, it uses the request's own. */
export function redactorFor({ config, callerKeys }: Setup, headers: Headers): Redactor {
  const keys = callerKeys?.map(({ key }) => key) ?? [headers.get("authorization"), headers.get("x-api-key")];
  const secrets = JSON.stringify({ ...config, headers: keys.map((key) => ["x-api-key", key ?? ""]) });
  const redact = (isError: boolean) => (text: string) => withCore((core) => core.proxyRedact(secrets, text, isError));
  return { inError: redact(true), inContent: redact(false) };
}

export function inStrings<T>(value: T, redact: Redact): T {
  return JSON.parse(JSON.stringify(value, (_, part) => (typeof part === "string" ? redact(part) : part)));
}

export function redactedEvent(event: ProxyEvent, { inError, inContent }: Redactor): ProxyEvent {
  const { route, model, toolCalls, notes, error } = event;
  return {
    ...event,
    ...inStrings({ route, model, toolCalls, notes }, inContent),
    ...(error && { error: { ...error, message: inError(error.message) } }),
  };
}

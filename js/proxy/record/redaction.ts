// Takes the credentials out of a record. What counts as one is decided in `src/backend/secrets.rs`.
import { withCore } from "../../wasm/instance.js";
import type { Setup } from "../options.js";
import type { ProxyRecord } from "./types.js";

type Redact = (text: string) => string;

/** `config` has the request's own credential, if that was passed on. `callerKeys` are those that the proxy accepts. */
export function withoutCredentials(record: ProxyRecord, config: Setup["config"], callerKeys: string[]): ProxyRecord {
  const keys = callerKeys.map((key) => ["x-api-key", key]);
  const all = JSON.stringify({ ...config, headers: [...config.headers, ...keys] });
  const operators = JSON.stringify({ ...config, headers: keys });
  let isRedacted = false;
  const redact = (secrets: string, text: string, takesShortKeys: boolean) => {
    const redacted = withCore((core) => core.proxyRedact(secrets, text, takesShortKeys));
    isRedacted ||= redacted !== text;
    return redacted;
  };
  const inError: Redact = (text) => redact(all, text, true);
  const inName: Redact = (text) => redact(all, text, false);
  // A client with no key sends a word such as `ollama` or `none`. Outside an error, that word is only a word.
  const inContent: Redact = all === operators ? inError : (text) => redact(operators, inName(text), true);

  const { request, known, options, result } = record;
  const replies = record.replies.map((reply, index, { length }) => {
    // An error can also come as the last event of a stream whose status was 200.
    const isError = reply.status !== 200 || (result.outcome === "failed" && index === length - 1);
    const rule = isError ? inError : inContent;
    // A server that refuses a key may quote only a part of it, which redaction would not find.
    const body = reply.status === 401 || reply.status === 403 ? "" : acrossPieces(rule(reply.body), rule);
    return { ...reply, route: inName(reply.route), body };
  });
  const inStrings = <T>(value: T, rule: Redact): T =>
    JSON.parse(JSON.stringify(value, (_, part) => (typeof part === "string" ? rule(part) : part)));
  const { text, calls, error, notes } = result;
  const { origin, pathname } = new URL(options.backendUrl);
  const parts = {
    options: { ...options, backendUrl: origin + inName(pathname) },
    known: inStrings(known, inName),
    request: inContent(request),
    replies,
    result: {
      ...result,
      ...inStrings({ text, calls, notes }, inContent),
      error: error && { ...error, message: inError(error.message) },
    },
  };
  return { ...record, ...parts, redacted: isRedacted || undefined };
}

/** A member of a JSON object whose value is a string: all up to that string, and the string. */
const STRING_MEMBER = /("\w+":\s*)("[^"\\\n]*(?:\\.[^"\\\n]*)*")/g;

/**
 * A model that repeats a key streams it in pieces, as `"content":"sk-"` and then `"content":"4f2"`. So the strings of
 * each member's name are joined and redacted as one text.
 */
function acrossPieces(body: string, redact: Redact): string {
  const piecesByName = new Map<string, string[]>();
  for (const [, name = "", literal = ""] of body.matchAll(STRING_MEMBER)) {
    if (!piecesByName.has(name)) piecesByName.set(name, []);
    piecesByName.get(name)?.push(textOf(literal));
  }
  const changed = new Map<string, Iterator<string>>();
  for (const [name, pieces] of piecesByName) {
    const whole = pieces.join("");
    const redacted = redact(whole);
    if (redacted !== whole) changed.set(name, cutLike(pieces, redacted).values());
  }
  if (changed.size === 0) return body;
  return body.replace(STRING_MEMBER, (member, name) =>
    changed.has(name) ? name + JSON.stringify(changed.get(name)?.next().value) : member,
  );
}

/** A body need not be valid JSON. */
function textOf(literal: string): string {
  try {
    return JSON.parse(literal);
  } catch {
    return literal.slice(1, -1);
  }
}

/** `text` in as many pieces as `pieces`. Those at either end that still fit stay, and the first other one takes the rest. */
function cutLike(pieces: string[], text: string): string[] {
  let [first, last, start, end] = [0, pieces.length - 1, 0, text.length];
  for (const piece of pieces.slice(0, -1)) {
    if (!text.startsWith(piece, start)) break;
    [first, start] = [first + 1, start + piece.length];
  }
  for (const piece of pieces.slice(first + 1).reverse()) {
    if (end - piece.length < start || !text.endsWith(piece, end)) break;
    [last, end] = [last - 1, end - piece.length];
  }
  return pieces.map((piece, index) =>
    index === first ? text.slice(start, end) : index > first && index <= last ? "" : piece,
  );
}

// Takes the credentials out of a record.
import { inStrings, type Redact, type Redactor } from "../secrets.js";
import type { ProxyRecord } from "./types.js";

export function redactedRecord(record: ProxyRecord, redactor: Redactor): ProxyRecord {
  let isRedacted = false;
  const noting = (redact: Redact) => (text: string) => {
    const redacted = redact(text);
    isRedacted ||= redacted !== text;
    return redacted;
  };
  const [inError, inContent] = [noting(redactor.inError), noting(redactor.inContent)];

  const { request, known, options, result } = record;
  const replies = record.replies.map((reply, index, { length }) => {
    // An error can also come as the last event of a stream whose status was 200.
    const isError = reply.status !== 200 || (result.outcome === "failed" && index === length - 1);
    const redact = isError ? inError : inContent;
    // A server that refuses a key may quote only a part of it, which redaction would not find.
    const body = reply.status === 401 || reply.status === 403 ? "" : acrossPieces(redact(reply.body), redact);
    return { ...reply, route: inContent(reply.route), body };
  });
  const { text, calls, error, notes } = result;
  const { origin, pathname } = new URL(options.backendUrl);
  const parts = {
    options: { ...options, backendUrl: origin + inContent(pathname) },
    known: inStrings(known, inContent),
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

/** Matches a JSON member with a string value. The groups are the key with its colon, and the string literal. */
const STRING_MEMBER = /("\w+":\s*)("[^"\\\n]*(?:\\.[^"\\\n]*)*")/g;

/**
 * Redacts a key that a model streamed in pieces, as `"content":"sk-"` and then `"content":"4f2"`. All strings under the
 * same member name are joined, and redacted as one text.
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

/** Decodes a string literal. A body need not be valid JSON, so a bad literal just loses its quotes. */
function textOf(literal: string): string {
  try {
    return JSON.parse(literal);
  } catch {
    return literal.slice(1, -1);
  }
}

/**
 * Splits the redacted `text` into as many pieces as `pieces`. Unchanged pieces at either end are kept. The first
 * changed piece gets all the text between them, and the other changed pieces become empty.
 */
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

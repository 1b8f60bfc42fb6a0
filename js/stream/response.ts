// The chunks of a `Response`: its events if it comes from a model server, and otherwise its bytes.
import { createParser } from "eventsource-parser";
import { member } from "../member.js";
import { HIGHEST_MAX_INPUT_BYTES } from "../repair/options.js";
import { type Chunks, chunksOf } from "./chunks.js";
import { QUOTED_LENGTH, quote, sourceFailed } from "./errors.js";

/** The chunk for `data: [DONE]`. */
export const DONE = Symbol();

export const isResponse = (source: unknown): source is Response =>
  typeof member(source, "headers", "get") === "function";

export function framingOf(response: Response): "events" | "lines" | undefined {
  const type = response.headers.get("content-type") ?? "";
  if (/^text\/event-stream/i.test(type)) return "events";
  return /^application\/(x-)?(ndjson|jsonl)/i.test(type) ? "lines" : undefined;
}

export function chunksOfResponse(response: Response): Chunks {
  if (response.bodyUsed) throw new TypeError("The body of this Response has been read already");
  const body = chunksOf(response.body ?? new Blob().stream());
  const framing = framingOf(response);
  if (!response.ok) return { ...body, next: () => refuse(response.status, body) };
  if (!framing) return body;
  const events = eventsIn(body, framing === "lines");
  // `end` does nothing, because the events may end before the body does, and `stop` must still cancel the body.
  return { ...body, next: () => events.next(), end() {} };
}

async function refuse(status: number, chunks: Chunks): Promise<never> {
  const decoder = new TextDecoder();
  let body = "";
  while (body.length < QUOTED_LENGTH) {
    const { done, value } = await chunks.next();
    if (done) break;
    body = (body + decoder.decode(value as Uint8Array, { stream: true })).slice(0, QUOTED_LENGTH);
  }
  throw sourceFailed(`The server answered ${status}: ${quote(body)}`, { status, body });
}

async function* eventsIn(body: Chunks, isLines: boolean): AsyncGenerator<unknown> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const events: string[] = [];
  const parser = createParser({
    maxBufferSize: HIGHEST_MAX_INPUT_BYTES,
    onEvent: ({ data }) => events.push(data.trim()),
    onError(error) {
      if (error.type === "max-buffer-size-exceeded") throw sourceFailed(error.message);
      // llama-server has sent its errors in a field of this name.
      if (error.field === "error") events.push(JSON.stringify({ error: error.value }));
    },
  });
  // Each line of NDJSON is given to the parser as an event, so that one reader serves both.
  if (isLines) parser.feed("data:");
  for (let isOver = false; !isOver; ) {
    const { done, value } = await body.next();
    isOver = done === true;
    const text = isOver ? "\n\n" : decoder.decode(value as Uint8Array, { stream: true });
    parser.feed(isLines ? text.replaceAll("\n", "\n\ndata:") : text);
    for (const data of events.splice(0)) {
      if (data === "[DONE]") return yield DONE;
      if (data) yield parse(data);
    }
  }
}

function parse(data: string): unknown {
  try {
    return JSON.parse(data);
  } catch {
    throw sourceFailed(`An event of the stream is cut off, or is not JSON: ${quote(data)}`);
  }
}

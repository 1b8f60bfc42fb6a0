import type { ProxyEvent, ProxyNote } from "../../proxy/types.js";
import { printable } from "./text.js";

/** Names come from the client, so they are cut before they can flood the log. */
const LONGEST_NAME = 200;

const clipped = (name: string) => name.slice(0, LONGEST_NAME);

export function withClippedNames(event: ProxyEvent): ProxyEvent {
  const { route, model, toolCalls } = event;
  const notes = event.notes.map((note) => ({ ...note, tool: note.tool && clipped(note.tool) }));
  return { ...event, route: clipped(route), model: model && clipped(model), toolCalls: toolCalls.map(clipped), notes };
}

/** One request as one line of logfmt. */
export function requestLine(event: ProxyEvent): string {
  const { time, id, caller, route, status, outcome, model, backendCalls, durationMs, usage, toolCalls, error } = event;
  const fields: [string, unknown][] = [
    ...Object.entries({ time, id, caller, route, status, outcome, model }),
    ...Object.entries({
      stream: event.stream,
      backend_calls: backendCalls,
      ms: durationMs,
      finish: event.finishReason,
    }),
    ...Object.entries({ tokens_in: usage?.promptTokens, tokens_out: usage?.completionTokens }),
    ["tools", toolCalls.join() || undefined],
    ...event.notes.flatMap((note) => noteFields(note, event.observed)),
    ...Object.entries({ error: error?.code, message: error?.message }),
  ];
  const given = fields.filter(([, value]) => value !== undefined);
  return printable(given.map(([name, value]) => `${name}=${quotedIfNeeded(String(value))}`).join(" "));
}

function noteFields({ kind, reason, tool, detail }: ProxyNote, isObserved: boolean): [string, unknown][] {
  const name = `${isObserved ? "would_have_" : ""}${kind.replace("-", "_")}`;
  return [
    [name, tool === undefined ? reason : `${tool}:${reason}`],
    ["detail", detail],
  ];
}

const quotedIfNeeded = (text: string) => (/^[\w.,:/+@-]+$/.test(text) ? text : JSON.stringify(text));

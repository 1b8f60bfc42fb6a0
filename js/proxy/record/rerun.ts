// Replays one recorded exchange. It follows the steps of `js/proxy/relay.ts`, with no network and no waiting.

import { type Held, hold } from "../../wasm/instance.js";
import type { ProxyExchange, ProxyStep } from "../../wasm/protocol.js";
import { setupOf } from "../options.js";
import type { Result } from "../relay.js";
import { failureOf } from "../response.js";
import { recordedResult } from "./result.js";
import type { ProxyRecord, RecordedReply, RecordedResult } from "./types.js";

export interface Rerun {
  result: RecordedResult;
  /** Set if the replay asked the model again and the record had no reply left. It is that request's route. */
  unanswered?: string;
}

/** The reply to a probe (a question about the server) that this release sends, but the record does not have. */
const NO_SUCH_ROUTE = { status: 404, body: "", ending: "complete" } as const;
const utf8 = new TextEncoder();
const ENDINGS: Record<string, string> = { complete: "complete", "timed-out": "timedOut", interrupted: "timedOut" };

/** Throws a TypeError for an option that this release does not have. */
function exchangeOf({ options, managed, protocol, known, id, request }: ProxyRecord): Held<ProxyExchange> {
  const { config, settings } = setupOf({ ...options, verbose: true }, managed && { window: null, ...managed });
  const knowing = (known: unknown) => {
    const setup = JSON.stringify({ protocol, settings, config, known, envelope: { nonce: id, created: 0 } });
    return hold((core) => new core.ProxyExchange(setup, utf8.encode(request)));
  };
  try {
    return knowing(known);
  } catch {
    // The format of `known` may change between releases, so start without it if it cannot be read.
    return knowing({});
  }
}

export async function rerun(record: ProxyRecord): Promise<Rerun> {
  const { protocol } = record;
  const exchange = exchangeOf(record);
  try {
    const { unanswered, ...ended } = await play(exchange, record.replies);
    const output = new TextDecoder().decode(exchange.use((it) => it.take()));
    return { result: recordedResult(protocol, ended, output), unanswered };
  } catch (error) {
    return { result: recordedResult(protocol, { report: {}, failure: failureOf(error) }, "") };
  } finally {
    exchange.free();
  }
}

/** Answers each request with the next recorded reply for its route, so an extra or missing probe shifts nothing. */
async function play(
  exchange: Held<ProxyExchange>,
  replies: RecordedReply[],
): Promise<Result & { unanswered?: string }> {
  const byRoute = new Map<string, RecordedReply[]>();
  for (const reply of replies.toReversed()) {
    if (!byRoute.get(reply.route)?.push(reply)) byRoute.set(reply.route, [reply]);
  }
  let step: ProxyStep = JSON.parse(exchange.use((it) => it.start()));
  while (step.next === "send") {
    const { route } = await nextRequest(exchange);
    const reply = byRoute.get(route)?.pop() ?? (step.isProbe ? { route, ...NO_SUCH_ROUTE } : undefined);
    if (!reply) {
      const report = JSON.parse(exchange.use((it) => it.report()));
      return { report: { ...report, outcome: "unfinished" }, unanswered: route };
    }
    const hasStream = step.isStreamed && !step.isProbe;
    step = JSON.parse(exchange.use((it) => answer(it, reply, hasStream)));
  }
  return step;
}

/** Converts the record's request, in any protocol, to Chat Completions. Returns `undefined` if it is refused. */
export async function asChatRequest(record: ProxyRecord): Promise<unknown> {
  const { backendUrl, injectRespondTool } = record.options;
  const exchange = exchangeOf({ ...record, options: { backendUrl, injectRespondTool, model: "any" }, known: {} });
  try {
    const step: ProxyStep = JSON.parse(exchange.use((it) => it.start()));
    return step.next === "send" ? JSON.parse((await nextRequest(exchange)).body) : undefined;
  } finally {
    exchange.free();
  }
}

async function nextRequest(exchange: Held<ProxyExchange>): Promise<{ route: string; body: string }> {
  let request = { route: "", body: "" };
  const fetch = (url: string, { body }: RequestInit) => {
    request = { route: new URL(url).pathname, body: String(body) };
  };
  await exchange.use((it) => it.send(new AbortController().signal, fetch));
  return request;
}

function answer(exchange: ProxyExchange, reply: RecordedReply, hasStream: boolean): string {
  if (hasStream && reply.afterHeaders) exchange.beat();
  if (reply.status !== undefined) {
    exchange.open(reply.status, reply.retryAfter);
    exchange.push(utf8.encode(reply.body));
  }
  return exchange.close(ENDINGS[reply.ending] ?? "failed");
}

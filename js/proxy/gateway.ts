// Routes each request, and owns what outlives one: the queue, the counters and what is known about the backend.
import { abortable } from "../abort.js";
import { knownAfter } from "../client/known.js";
import type { Known } from "../wasm/protocol.js";
import {
  checkHasCredential,
  checkHost,
  corsHeaders,
  forwardedHeaders,
  isAllowedOrigin,
  type ReadChunk,
  readBody,
} from "./admission.js";
import { type Caller, Callers } from "./callers.js";
import { countTokens, forward, type Link } from "./forward.js";
import { Metrics } from "./metrics.js";
import type { Setup } from "./options.js";
import { Queue } from "./queue.js";
import { Recorder } from "./record/recorder.js";
import { type Job, Relay, type Result } from "./relay.js";
import { CLIENT_LEFT, errorResponse, failureOf, type HttpResponse, jsonResponse, Refusal } from "./response.js";
import { MODEL_ROUTES, protocolOf } from "./routes.js";
import { redactedEvent, redactorFor } from "./secrets.js";
import { StoredItems } from "./stored-items.js";
import type { ProxyEvent, ProxyProtocol } from "./types.js";
import { LastUsage } from "./usage.js";

const FORWARDED_ROUTES = ["/health", "/v1/health", "/v1/models", "/models", "/props"];
/** These routes need no API key, so that a container's health check works without one. */
const LIVENESS_ROUTES = ["/llmend/health", "/forge/health"];

interface Visit {
  id: string;
  time: string;
  caller?: Caller;
  request: Request;
  url: URL;
  protocol: ProxyProtocol;
  signal: AbortSignal;
  read: ReadChunk;
  respond(response: HttpResponse): void;
}

export class Gateway {
  readonly #setup: Setup;
  readonly #callers?: Callers;
  readonly #queue?: Queue;
  readonly #recorder?: Recorder;
  readonly #metrics = new Metrics();
  readonly #items = new StoredItems();
  readonly #usage: LastUsage;
  readonly #relays = new Set<Relay>();
  #known: Partial<Known> = {};

  constructor(setup: Setup) {
    this.#setup = setup;
    this.#callers = setup.callerKeys && new Callers(setup.callerKeys);
    this.#queue = setup.isSerial ? new Queue() : undefined;
    this.#recorder = setup.record.onRecord && new Recorder(setup);
    this.#usage = new LastUsage(setup.window);
  }

  /** Answers one request. A streamed response resolves as soon as it begins. Rejects only if `signal` is aborted. */
  handle(request: Request, signal: AbortSignal, read: ReadChunk): Promise<HttpResponse> {
    return new Promise((resolve, reject) => {
      let whole: HttpResponse | undefined;
      // A response that is not streamed is held back until `onEvent` has been called for it.
      const deliver = (response: HttpResponse) => {
        if (response.body instanceof ReadableStream) resolve(response);
        else whole = response;
      };
      this.#serve(request, signal, read, deliver).then(() => (whole ? resolve(whole) : reject(signal.reason)), reject);
    });
  }

  /** Ends every request to a model with an error that its client can read. */
  interrupt(): void {
    const refusal = new Refusal({ status: 503, code: "shutting_down", message: "The proxy is shutting down." });
    for (const relay of this.#relays) relay.interrupt(refusal);
  }

  /** Resolves when `onRecord` has been called for the requests that are under way. */
  async recorded(): Promise<void> {
    await this.#recorder?.settled();
  }

  async #serve(
    request: Request,
    signal: AbortSignal,
    read: ReadChunk,
    deliver: (response: HttpResponse) => void,
  ): Promise<void> {
    const [start, url, origin] = [Date.now(), new URL(request.url), request.headers.get("origin")];
    const isForeign = origin !== null && !isAllowedOrigin(origin, url, this.#setup);
    const id = crypto.randomUUID().replaceAll("-", "").slice(-22);
    const time = new Date(start).toISOString();
    const protocol = protocolOf(request, url);
    let status = CLIENT_LEFT;
    const respond = (response: HttpResponse) => {
      if (origin !== null && !isForeign) Object.assign(response.headers, corsHeaders(origin, request));
      status = response.status;
      deliver(response);
    };

    let caller: Caller | undefined;
    let result: Result;
    try {
      checkHost(url, this.#setup);
      // A CORS preflight. A foreign origin gets no CORS headers, so its browser does not send the real request.
      if (request.method === "OPTIONS") return respond({ status: 204, headers: {}, body: null });
      if (isForeign) throw new Refusal(FOREIGN_ORIGIN);
      const isLiveness = ["GET", "HEAD"].includes(request.method) && LIVENESS_ROUTES.includes(url.pathname);
      if (isLiveness) return respond(jsonResponse('{"status":"ok"}'));
      if (this.#callers) caller = await this.#callers.identify(request.headers);
      const visit = { id, time, caller, request, url, protocol, signal, read, respond };
      const isForModel = request.method === "POST" && MODEL_ROUTES.has(url.pathname);
      if (!isForModel) return respond(await this.#sideRoute(visit));
      result = await this.#relay(visit);
    } catch (error) {
      const failure = signal.aborted ? undefined : failureOf(error);
      if (failure) respond(errorResponse(protocol, failure));
      result = { report: { outcome: !failure ? "abandoned" : failure.status < 500 ? "refused" : "failed" }, failure };
    }

    const { report, failure } = result;
    this.#publish(request, caller, {
      ...({ type: "request", id, time, route: url.pathname, protocol, status, outcome: "failed" } as const),
      ...{ observed: this.#setup.settings.isObserving, stream: false, backendCalls: 0, notes: [], toolCalls: [] },
      ...(caller?.name && { caller: caller.name }),
      ...report,
      durationMs: Date.now() - start,
      ...(failure && { error: { code: failure.code, message: failure.summary } }),
    });
  }

  async #sideRoute(visit: Visit): Promise<HttpResponse> {
    const { request, url } = visit;
    const isForwarded = request.method === "GET" && FORWARDED_ROUTES.includes(url.pathname);
    if (isForwarded) return forward(await this.#link(visit), this.#callers?.withoutKeys(url) ?? url);
    switch (`${request.method} ${url.pathname}`) {
      case "GET /llmend/usage":
      case "GET /forge/usage":
        return this.#usage.response(await this.#link(visit), visit.caller?.id);
      case "GET /llmend/metrics":
        return this.#metrics.response();
      case "POST /v1/messages/count_tokens":
        return countTokens(...(await this.#admit(visit)));
    }
    const message =
      "There is no such route. The proxy serves POST /v1/chat/completions, /v1/messages and /v1/responses.";
    throw new Refusal({ status: 404, code: "not_found", message });
  }

  async #relay(visit: Visit): Promise<Result> {
    const { id: nonce, caller, protocol, respond } = visit;
    this.#metrics.inFlight += 1;
    try {
      const result = await this.#admit(visit).then(([link, sent]) => {
        const body = protocol === "responses" ? this.#items.resolve(sent, caller?.id) : sent;
        const job = { ...link, protocol, nonce, queue: this.#queue, respond };
        return this.#recorder?.run(job, body, visit, (it) => this.#run(it, body)) ?? this.#run(job, body);
      });
      if (result.report.finishReason) this.#setup.detector?.countReply();
      this.#items.keep(result.items ?? [], caller?.id);
      this.#learnFrom(result);
      return result;
    } finally {
      this.#metrics.inFlight -= 1;
    }
  }

  /** Keeps what a request learnt about the backend. A failure drops it, as the backend may return with a new model. */
  #learnFrom({ known, failure }: Result): void {
    if (failure?.code === "backend_unreachable") this.#known = {};
    else if (failure?.status === 502 || failure?.status === 404) this.#known = { needs: this.#known.needs ?? [] };
    else if (known) this.#known = knownAfter(this.#known, known);
  }

  /** This method is not `async`, because an `async` one would keep `body` in memory until the request ends. */
  #run(job: Job, body: Uint8Array): Promise<Result> {
    const relay = new Relay(job, body);
    this.#relays.add(relay);
    return relay.run().finally(() => this.#relays.delete(relay));
  }

  async #admit(visit: Visit): Promise<[Link, Uint8Array]> {
    const { request, read, signal } = visit;
    const link = await this.#link(visit);
    checkHasCredential(link.config);
    return [link, await abortable(readBody(request.headers, read, this.#setup.maxBodyBytes), signal)];
  }

  async #link({ request, protocol, signal }: Visit): Promise<Link> {
    const { settings, fetch, detector } = this.#setup;
    const detecting = detector?.detect(forwardedHeaders(request.headers, protocol, this.#setup));
    const detected = detecting && (await abortable(detecting, signal));
    const config = { ...this.#setup.config, ...(detected && { backend: detected }) };
    const headers = forwardedHeaders(request.headers, protocol, { ...this.#setup, config });
    return { config: { ...config, headers }, settings, known: this.#known, fetch, signal };
  }

  #publish(request: Request, caller: Caller | undefined, event: ProxyEvent): void {
    this.#metrics.record(event);
    this.#usage.record(event, request.headers, caller?.id);
    // An error in the `onEvent` listener must not affect the client's request.
    (async () => this.#setup.onEvent?.(redactedEvent(event, redactorFor(this.#setup, request.headers))))().catch(
      () => {},
    );
  }
}

const FOREIGN_ORIGIN = {
  status: 403,
  code: "origin_not_allowed",
  message: "Requests from this origin are not allowed. Start the proxy with `--cors-origin` to allow one.",
};

// Sends requests to the backend with `node:http`. Node's `fetch` always gives up after 300 seconds of silence, which a
// large prompt on a CPU can exceed. It also takes twice as long for each request.
import http from "node:http";
import https from "node:https";
import type { BackendResponse } from "../client/round-trip.js";

/** Idle connections are closed after two seconds, before the server does it: llama-server and vLLM wait five. */
const POOL = { keepAlive: true, timeout: 2000 };

export class BackendAgent {
  readonly #plain = new http.Agent(POOL);
  readonly #secure = new https.Agent(POOL);

  fetch(url: string, init: RequestInit): Promise<BackendResponse> {
    const { method, headers, body, signal } = init;
    const [{ request }, agent] = url.startsWith("https:") ? [https, this.#secure] : [http, this.#plain];
    const options = { method, headers: headers as Record<string, string>, signal: signal ?? undefined, agent };
    return new Promise((resolve, reject) => {
      let isAnswered = false;
      const outgoing = request(url, options, (incoming) => {
        isAnswered = true;
        resolve(responseOf(incoming));
      });
      outgoing.on("error", (error: NodeJS.ErrnoException) => {
        // Retry if the server closed a pooled connection just as it was being reused.
        if (!isAnswered && outgoing.reusedSocket && error.code === "ECONNRESET") resolve(this.fetch(url, init));
        else reject(error);
      });
      outgoing.end(body ?? undefined);
    });
  }

  close(): void {
    this.#plain.destroy();
    this.#secure.destroy();
  }
}

function responseOf(incoming: http.IncomingMessage): BackendResponse {
  const chunks = incoming[Symbol.asyncIterator]();
  // Between reads the socket is paused, or Node would read ahead and keep each event as an object of its own.
  // Once the body is complete, the socket may be serving another request.
  const read = async () => {
    if (!incoming.complete) incoming.socket.resume();
    const chunk = await chunks.next();
    if (!incoming.complete) incoming.socket.pause();
    return chunk;
  };
  // If the whole body has arrived, read it to its end, so that the connection can be used again.
  const cancel = async () => (incoming.complete ? chunks.next() : incoming.destroy());
  return {
    status: incoming.statusCode ?? 0,
    headers: { get: (name) => incoming.headers[name]?.toString() ?? null },
    body: { getReader: () => ({ read, cancel }) },
  };
}

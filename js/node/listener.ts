// Serves a gateway on a `node:http` server. Bodies go directly to and from the socket. A `Request` and a `Response`
// would copy them and wrap them in more streams, which costs about a seventh of a request's time.
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { getRequestListener } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { Gateway } from "../proxy/gateway.js";
import type { HttpResponse } from "../proxy/response.js";

export function serve(gateway: Gateway, server: Server): void {
  const listener = getRequestListener(
    async (request, { incoming, outgoing }) => {
      const chunks = bodyOf(incoming as IncomingMessage, outgoing as ServerResponse);
      const response = await gateway.handle(request, request.signal, () => chunks.next());
      // The rest of a refused body is discarded. Many clients read no response until they have sent it all.
      await chunks.return(undefined);
      incoming.resume();
      await send(response, outgoing as ServerResponse);
      return RESPONSE_ALREADY_SENT;
    },
    { overrideGlobalObjects: false, autoCleanupIncoming: false },
  );
  server.on("request", listener).on("checkContinue", listener);
}

async function* bodyOf(incoming: IncomingMessage, outgoing: ServerResponse): AsyncGenerator<Uint8Array, undefined> {
  // Answer `Expect: 100-continue` only when the body is needed, so that a client that gets a 401 never sends it.
  if (incoming.headers.expect && incoming.httpVersion === "1.1") outgoing.writeContinue();
  yield* incoming.iterator({ destroyOnReturn: false });
}

async function send({ status, headers, body }: HttpResponse, outgoing: ServerResponse): Promise<void> {
  outgoing.statusCode = status;
  outgoing.setHeaders(new Map(Object.entries(headers)));
  // The pipeline rejects when the client leaves. The gateway already knows that from the request's signal.
  if (body instanceof ReadableStream) await pipeline(body, outgoing).catch(() => {});
  else outgoing.end(body ?? undefined);
}

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { bodyOf, SIDE_ROUTES } from "../js/proxy/model.js";

/**
 * A model server that gives `replies` in turn, in the protocol of the route that is asked: OpenAI's, Anthropic's or
 * Ollama's. `bodyOf` says what a reply may be. A reply's `beforePiece(index, response)` can hold up its stream.
 * Gives the server's `port`, and the body of each chat request in `requests`.
 * `sideRoutes` has the JSON for its other routes, by which the proxy detects the kind of server.
 */
export async function scriptedModel(t, replies, sideRoutes = SIDE_ROUTES) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const [path] = request.url.split("?");
    response.setHeader("content-type", "application/json");
    if (path in sideRoutes) return response.end(JSON.stringify(sideRoutes[path]));
    if (!/\/(chat|completions|messages)$/.test(path)) return response.writeHead(404).end("{}");
    const body = await json(request);
    const reply = replies[requests.push(body) - 1];
    if (reply === undefined) return response.writeHead(400).end('{"error": "The script has no more replies."}');
    if (body.stream)
      response.setHeader("content-type", path === "/api/chat" ? "application/x-ndjson" : "text/event-stream");
    for (const [index, piece] of bodyOf(reply, path, body.stream).entries()) {
      await reply.beforePiece?.(index, response);
      response.write(piece);
    }
    response.end();
  }).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  return { port: server.address().port, requests };
}

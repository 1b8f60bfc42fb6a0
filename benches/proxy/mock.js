// A backend that answers at once. The first message is a script: its reply for each attempt, and any fault.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { bodyOf, data } from "../../tests/js/proxy/model.js";

let open = 0;

/** Writes the same token for as long as it is read: 400 a second, which is several times a fast model's pace. */
async function talk(response, content) {
  const event = data({ choices: [{ index: 0, delta: { content } }] });
  for (; !response.destroyed; await sleep(50)) {
    for (let count = 0; count < 20 && !response.writableNeedDrain; count += 1) response.write(event);
  }
}

const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
  open += 1;
  response.on("close", () => (open -= 1));
  const { messages, stream, response_format } = await json(request);
  const { replies, fault, pauseMs, tokens, endless } = JSON.parse(messages[0].content);
  if (endless) return talk(response, endless);
  if (fault === "refuse") return response.writeHead(500).end('{"error":{"message":"Out of memory"}}');
  const isRetry = response_format ? messages.length > 1 : messages.at(-1).role === "tool";
  const reply = replies[isRetry && replies.length > 1 ? 1 : 0];
  const pieces = bodyOf(tokens ? { ...reply, cut: (text) => (text ? tokens : []) } : reply, request.url, stream);
  if (!pauseMs) return response.end(pieces.join(""));
  for (const piece of fault ? pieces.slice(0, 3) : pieces) {
    response.write(piece);
    await sleep(pauseMs);
  }
  if (fault === "die") response.destroy();
  else if (fault !== "hang") response.end();
});

server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("message", () => process.send({ open }));
process.on("disconnect", () => process.exit());

// A backend that answers at once. The first message is a script: its reply for each attempt, and any fault.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { bodyOf } from "../../tests/js/proxy/model.js";

let open = 0;

const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
  open += 1;
  response.on("close", () => (open -= 1));
  const { messages, stream } = await json(request);
  const { replies, fault, pauseMs, tokens } = JSON.parse(messages[0].content);
  if (fault === "refuse") return response.writeHead(500).end('{"error":{"message":"Out of memory"}}');
  const reply = replies[messages.at(-1).role === "tool" && replies.length > 1 ? 1 : 0];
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

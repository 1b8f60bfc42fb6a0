// Over real sockets and the runtime's own `fetch`.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { inspect } from "node:util";
import { StructuredRepairError } from "llmend";
import { BackendError, createClient, RunnerError } from "llmend/runner";
import { ASK, completion, delta, events, scripted, status, streamed } from "./support.js";

const apiKey = "sk-SECRET";

async function serve(context, handler, options) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  context.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  const baseUrl = `http://127.0.0.1:${server.address().port}?key=SECRET`;
  return { server, client: createClient({ backend: "openai", model: "m", baseUrl, apiKey, ...options }) };
}

async function fails(work, expected) {
  await assert.rejects(work, expected);
  const error = await work.catch((thrown) => thrown);
  assert.ok(error instanceof RunnerError && error instanceof StructuredRepairError);
  assert.doesNotMatch(inspect(error) + JSON.stringify(error) + error.body, /SECRET/);
}

test("a server that is down", async (context) => {
  const { server, client } = await serve(context);
  await once(server.close(), "close");
  await fails(client.send(ASK), { reason: "unreachable", statusCode: 502, message: /ECONNREFUSED.*baseUrl/ });
});

test("a server that is silent, before or during its reply", async (context) => {
  for (const handler of [() => {}, (_, response) => response.write(events(delta({ content: "a" })))]) {
    const { client } = await serve(context, handler, { timeout: 0.1 });
    await fails(streamed(client, ASK), {
      name: "BackendError",
      reason: "timeout",
      statusCode: 408,
      message: /`timeout`/,
    });
  }
  const deaf = scripted({ backend: "openai", timeout: 0.01 }, [() => new Promise(() => {})]).client;
  await assert.rejects(deaf.send(ASK), { statusCode: 408 });
});

test("a page, a redirect, or JSON of another kind", async (context) => {
  const replies = [
    [200, "<!doctype html><p>Sign in\n\n", /HTML page/],
    [502, "<html>Bad gateway</html>", /HTML page/],
    [307, "", /redirect/],
    [200, '{"ok": true}', /no reply in its protocol/],
  ];
  for (const [code, body, message] of replies) {
    const { client } = await serve(context, (_, response) =>
      response.writeHead(code, { location: "/moved" }).end(body),
    );
    for (const work of [() => client.send(ASK), () => streamed(client, ASK)])
      await fails(work(), { reason: "bad-reply", message });
  }
});

test("a connection that breaks in the middle", async (context) => {
  const breaking = (text) => (_, response) => response.write(text, () => response.destroy());
  await fails((await serve(context, breaking('{"choi'))).client.send(ASK), { name: "BackendError", reason: "cut" });
  await fails(streamed((await serve(context, breaking(events(delta({ content: "a" }))))).client, ASK), {
    name: "StreamError",
  });
});

test("an error keeps its status, and its body out of the message", async (context) => {
  const body = JSON.stringify({ error: { message: `Incorrect key ${apiKey}` } });
  const work = (await serve(context, (_, response) => response.writeHead(401).end(body))).client.send(ASK);
  await fails(work, {
    reason: "unauthorized",
    statusCode: 401,
    body: /Incorrect key \[redacted]/,
    message: /`apiKey`.$/,
  });
  await assert.rejects(work, BackendError);
});

test("aborting, closing the client or leaving a stream ends the request", async (context) => {
  const { server, client } = await serve(context, (_, response) => response.write(events(delta({ content: "a" }))));
  const leave = [
    (controller, stream) => controller.abort("why") ?? assert.rejects(stream.next(), (reason) => reason === "why"),
    (_, stream) => client.close().then(() => assert.rejects(stream.next(), { name: "RunnerError", code: "CLOSED" })),
    (_, stream) => stream.return(),
  ];
  for (const way of leave) {
    const controller = new AbortController();
    const closed = once(server, "request").then(([, response]) => once(response, "close"));
    const stream = client.sendStream(ASK, { signal: controller.signal });
    await stream.next();
    await way(controller, stream);
    await closed;
  }
});

test("only Anthropic is asked again after a passing failure, three times", async () => {
  const busy = () => Array(9).fill(status(529, { type: "error", error: {} }, { "retry-after": "0" }));
  for (const [backend, count] of Object.entries({ anthropic: 4, openai: 1 })) {
    const { client, requests } = scripted({ backend }, busy());
    await assert.rejects(client.send(ASK), { statusCode: 529 });
    assert.equal(requests.length, count);
  }
});

test("calls go on at once, and outlive the instance that they started in", async (context) => {
  const { repairOutput } = await import("llmend");
  const waiting = [];
  const { client } = await serve(context, (_, response) => {
    if (waiting.push(response) < 5) return;
    // Memory grows past the mark at which new work gets a fresh instance.
    repairOutput({ input: `[${"1,".repeat(4e6)}]` });
    for (const held of waiting) held.end(JSON.stringify(completion({ content: "Hi" })));
  });
  assert.deepEqual(
    await Promise.all(Array.from({ length: 5 }, () => client.send(ASK))),
    Array(5).fill({ content: "Hi" }),
  );
});

test("a key in a header of one's own is kept out of an error, and a dummy key spoils no text", async () => {
  const bodyWith = async (options, body) => {
    const { client } = scripted({ backend: "openai", ...options }, [status(400, body)]);
    return (await client.send(ASK).then(assert.fail, (error) => error)).body;
  };
  assert.equal(await bodyWith({ headers: { authorization: `Bearer ${apiKey}` } }, `Bad: ${apiKey}`), "Bad: [redacted]");
  assert.equal(await bodyWith({ headers: { "Api-Key": apiKey } }, `Bad: ${apiKey}`), "Bad: [redacted]");
  assert.equal(await bodyWith({ baseUrl: `http://model.test/v1?key=${apiKey}` }, `Bad: ${apiKey}`), "Bad: [redacted]");
  assert.equal(await bodyWith({ apiKey: "x" }, "max_tokens"), "max_tokens");
});

test("a count that is sent to a server has to be finite", () => {
  assert.throws(() => createClient({ backend: "llamaserver", maxTokens: Number.POSITIVE_INFINITY }), /maxTokens/);
});

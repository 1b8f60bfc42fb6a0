import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { promisify } from "node:util";
import { completion, PROPS } from "../client/support.js";

test("the example gets a wayward model to the answer", async (context) => {
  const replies = [
    "Probably wet.",
    "[get_weather(city='Pariss')]",
    "[get_weather(city='Paris')]",
    "[report(text='Rain.')]",
  ];
  const server = createServer((request, response) => {
    response.end(JSON.stringify(request.url === "/props" ? PROPS : completion({ content: replies.shift() })));
  }).listen(0, "127.0.0.1");
  context.after(() => server.close());
  await once(server, "listening");

  const env = { ...process.env, BASE_URL: `http://127.0.0.1:${server.address().port}` };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["examples/runner/weather.js"], { env });
  assert.equal(stdout, "Rain.\n");
  assert.match(stderr, /retry_nudge.*no forecast for Pariss.*Rain, 9 °C/s);
});

// The guide's server. tests/browser/guides.browser.js drives its page.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { serveCityGuide } from "./support.js";

const OSLO = { name: "Oslo", summary: "A capital.", sights: ["Opera House"] };

test("the guide to streaming into a page works as written", async (t) => {
  const replies = [];
  const url = await serveCityGuide(t, replies);
  async function ask(signal) {
    const { body } = await fetch(`${url}/city?name=Oslo`, { signal });
    return body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  }
  async function allEvents() {
    const events = [];
    for await (const { event, data } of await ask()) events.push([event, JSON.parse(data)]);
    return events;
  }

  await t.test("only the valid reply of a retry is done", async () => {
    replies.push('{"name": "Bergen"}', JSON.stringify(OSLO));
    const events = await allEvents();
    assert.deepEqual(events.pop(), ["done", OSLO]);
    assert.ok(events.every(([event]) => event === "partial"));
    assert.ok(events.some(([, { name }]) => name === "Bergen"));
  });

  await t.test("a visitor who leaves stops the model", async () => {
    let modelStopped;
    const beforePiece = (_, response) => {
      modelStopped ??= once(response, "close");
      return response.headersSent && modelStopped;
    };
    replies.push({ text: JSON.stringify(OSLO), cut: (text) => [text.slice(0, 12), text.slice(12)], beforePiece });
    const visitor = new AbortController();
    const { value } = await (await ask(visitor.signal)).getReader().read();
    assert.equal(value.data, '{"name":"Osl"}');
    visitor.abort();
    await modelStopped;
  });

  await t.test("replies that are never valid are a failure", async () => {
    replies.push(...Array(4).fill("I cannot say."));
    assert.deepEqual(await allEvents(), [["failed", "The model gave no usable answer."]]);
  });

  await t.test("so is an error of the model server", async () => {
    assert.deepEqual(await allEvents(), [["failed", "The request to the model failed."]]);
  });
});

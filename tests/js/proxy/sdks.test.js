// The real SDKs, in all three protocols, whole and through their stream helpers.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { status } from "../client/support.js";
import { OSLO, pairs, scripted, tagged, WAYS, WEATHER } from "./support.js";

const CITY = {
  type: "object",
  properties: { city: { type: "string" }, people: { type: "integer" } },
  required: ["city", "people"],
};
const lastSaid = ({ body }) => JSON.stringify(body.messages.at(-1));

for (const { name, ask, protocol, isStreamed } of WAYS) {
  for (const backend of ["openai", "llamaserver", "llamafile", "ollama", "vllm", "anthropic"]) {
    test(`${name}: a tool loop on ${backend}`, async () => {
      const proxy = scripted([`Looking.\n${tagged("get_weather", { city: "Oslo", days: "2" })}`, "Snow."], { backend });
      const first = await ask(proxy);
      assert.deepEqual(pairs(first), [["get_weather", { city: "Oslo", days: 2 }]]);
      assert.deepEqual([first.text, first.finish, first.usage], ["Looking.", "tool_calls", [11, 7]]);
      assert.match(first.calls[0].id, protocol === "messages" ? /^toolu_\w+$/ : /^call_\w{1,35}$/);
      assert.equal(first.raw.model, backend === "vllm" ? "served" : "m");

      const second = await ask(proxy, { messages: first.history("-3 °C") });
      assert.deepEqual([second.text, second.calls, second.finish], ["Snow.", [], "stop"]);
      assert.equal(proxy.requests.length, 2);
      const { messages } = proxy.requests[1].body;
      assert.deepEqual(
        messages.map(({ role }) => role),
        ["user", "assistant", backend === "anthropic" ? "user" : "tool"],
      );
      assert.ok([messages[1], messages[2]].every((it) => JSON.stringify(it).includes(first.calls[0].id)));
      assert.match(lastSaid(proxy.requests[1]), /-3 °C/);
    });
  }

  describe(name, () => {
    test("native calls are repaired, and the text beside them is kept", async () => {
      const proxy = scripted([
        {
          text: "Two things.",
          calls: [
            ["get_weather", "{'City': 'Oslo',}"],
            ["get_time", ""],
          ],
        },
      ]);
      const reply = await ask(proxy);
      assert.deepEqual([reply.text, pairs(reply)], ["Two things.", [OSLO, ["get_time", {}]]]);
      assert.deepEqual(
        proxy.events[0].notes.map(({ kind, tool }) => [kind, tool]),
        [["repaired", "get_weather"]],
      );
    });

    for (const backend of ["openai", "anthropic"]) {
      test(`invalid arguments and an unknown tool are retried on ${backend}`, async () => {
        const replies = [{ calls: [["get_weather", { days: 1 }]] }, { calls: [["forecast", {}]] }, { calls: [OSLO] }];
        const proxy = scripted(replies, { backend });
        assert.deepEqual(pairs(await ask(proxy)), [OSLO]);
        assert.match(lastSaid(proxy.requests[1]), /ToolArgValidationError.*city/);
        assert.match(lastSaid(proxy.requests[2]), /UnknownTool.*get_weather, get_time/);
        assert.equal(proxy.requests[2].body.messages.length, 5);
      });
    }

    test("once text has gone out, a retry adds only calls", async () => {
      const proxy = scripted([`Let me look.\n${tagged("get_weather", {})} It is sunny.`, `Sorry!\n${tagged(...OSLO)}`]);
      const reply = await ask(proxy);
      assert.deepEqual([reply.text, pairs(reply)], ["Let me look.", [OSLO]]);
    });

    test("prose that was cut off keeps its finish reason", async () => {
      const reply = await ask(scripted([{ text: "It is sno", finish: "length" }]));
      assert.deepEqual([reply.text, reply.finish], ["It is sno", "length"]);
    });

    test("a cut-off call is never delivered", async () => {
      for (const cut of [
        { calls: [["get_weather", '{"city": "Os']] },
        { calls: [OSLO] },
        { text: tagged(...OSLO).slice(0, -18) },
      ]) {
        const proxy = scripted([{ ...cut, text: `Looking.\n${cut.text ?? ""}`, finish: "length" }]);
        const reply = await ask(proxy);
        assert.deepEqual([reply.text.trim(), reply.calls, reply.finish], ["Looking.", [], "length"]);
        assert.deepEqual([proxy.requests.length, proxy.events[0].outcome], [3, "exhausted"]);
      }
    });

    test("a required or named call is enforced, and prose does not stand in for it", async () => {
      const proxy = scripted(["It is cold.", { calls: [["get_time", {}]] }, { calls: [OSLO] }]);
      const reply = await ask(proxy, { choice: { name: "get_weather" } });
      assert.deepEqual([reply.text, pairs(reply)], ["", [OSLO]]);

      const stubborn = scripted(["It is cold."]);
      const error = await ask(stubborn, { choice: "required" }).catch((error) => error);
      assert.match(error.message, /no usable reply.*attempts: 4.*no tool call/);
      assert.equal(error.status, isStreamed ? undefined : 422);
      if (!isStreamed) assert.equal(error.headers.get("x-should-retry"), "false");
      assert.equal(stubborn.requests.length, 4);
    });

    test("with a choice of none, text is text and no call is delivered", async () => {
      const proxy = scripted([{ text: tagged(...OSLO), calls: [OSLO] }], { bareText: "retry" });
      const reply = await ask(proxy, { choice: "none" });
      assert.deepEqual(
        [reply.text, reply.calls, reply.finish, proxy.requests.length],
        [tagged(...OSLO), [], "stop", 1],
      );
    });

    test("JSON is repaired against its schema, and retried", async () => {
      const proxy = scripted(['{"city": "Oslo"}', "Sure!\n```json\n{city: 'Oslo', people: \"700000\",}\n```"]);
      const reply = await ask(proxy, { tools: undefined, schema: CITY });
      assert.deepEqual(JSON.parse(reply.text), { city: "Oslo", people: 700000 });
      assert.match(lastSaid(proxy.requests[1]), /does not match the schema.*people/);
      assert.deepEqual(proxy.requests[0].body.response_format.json_schema.schema, CITY);
      await assert.rejects(ask(scripted(["No."]), { tools: undefined, schema: CITY }), /no JSON/);
    });

    test("the injected respond tool becomes text, and is dropped beside a real call", async () => {
      const say = ["respond", { message: "Hello!" }];
      const proxy = scripted(["Hi.", { calls: [say] }, { calls: [say, OSLO] }], { injectRespondTool: true });
      const [alone, beside] = [await ask(proxy), await ask(proxy)];
      assert.deepEqual([alone.text, alone.calls, alone.finish], ["Hello!", [], "stop"]);
      assert.deepEqual([beside.text, pairs(beside)], ["", [OSLO]]);
      assert.equal(proxy.requests[0].body.tools.at(-1).function.name, "respond");

      const own = await ask(scripted([{ calls: [say] }], { injectRespondTool: true }), {
        tools: [WEATHER, { name: "respond" }],
      });
      assert.deepEqual(pairs(own), [say]);
    });

    test("with bare text as a fault, the first prose is returned in the end", async () => {
      const proxy = scripted(["First.", "Second."], { bareText: "retry", maxRetries: 2 });
      const reply = await ask(proxy);
      assert.deepEqual([reply.text, reply.finish, proxy.requests.length], ["First.", "stop", 3]);
    });

    test("in prompt mode the tools are described, and calls are read from the text", async () => {
      const options = { backend: "llamaserver", backendCapability: "prompt", rescue: false };
      const proxy = scripted(['{"tool": "get_weather", "args": {"city": "Oslo"}}', "Snow."], options);
      const first = await ask(proxy);
      assert.deepEqual(pairs(first), [OSLO]);
      assert.equal((await ask(proxy, { messages: first.history("-3") })).text, "Snow.");
      const { tools, messages } = proxy.requests[1].body;
      assert.equal(tools, undefined);
      assert.match(messages[0].content, /get_weather: The weather in a city/);
      assert.deepEqual(
        messages.map(({ role }) => role),
        ["user", "assistant", "user"],
      );
    });

    test("the backend's refusal keeps its status, its wording and Retry-After", async () => {
      const proxy = scripted([status(429, { error: { message: "Slow down, client-key." } }, { "retry-after": "7" })]);
      const error = await ask(proxy).catch((error) => error);
      assert.deepEqual([error.status, error.headers.get("retry-after")], [429, "7"]);
      assert.match(error.message, /Slow down, \[redacted\]/);
      assert.equal(protocol === "messages" ? error.error.error.type : error.type, "rate_limit_error");
      assert.doesNotMatch(JSON.stringify(proxy.events), /Slow down|client-key/);
    });

    test("a backend that dies half way is an error, and the next request is served", async () => {
      const half = () => new Response(isStreamed ? 'data: {"choices":[{"delta":{"content":"It is"}}]}\n\n' : '{"choi');
      const proxy = scripted([half, "Snow."], { serialize: true });
      await assert.rejects(ask(proxy), isStreamed ? /stopped before its reply was complete/ : { status: 502 });
      assert.equal((await ask(proxy)).text, "Snow.");
    });
  });
}

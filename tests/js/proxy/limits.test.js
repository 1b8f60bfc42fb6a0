import assert from "node:assert/strict";
import { test } from "node:test";
import { ASK, asFunction, scripted } from "./support.js";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const turns = (count) => times(count, () => ASK[0]);
const tools = (count) => times(count, (index) => ({ name: `t${index}` }));
const objects = (count) => ({ anyOf: times(count, () => ({})) });
const values = (count) => ({ enum: times(count, (index) => index) });
const format = (schema) => ({ type: "json_schema", schema });
const CHAT = "/v1/chat/completions";

test("past a limit, the answer is a 400 that names it, and the backend hears nothing", async () => {
  const namespace = (name) => ({ type: "namespace", name, tools: tools(2501) });
  for (const [path, request, message] of [
    [CHAT, { messages: turns(50_001) }, /request has 50001 turns, and the proxy's limit is 50000/],
    ["/v1/messages", { messages: turns(50_001) }, /50001 turns/],
    ["/v1/messages/count_tokens", { messages: turns(50_001) }, /50001 turns/],
    ["/v1/responses", { messages: undefined, input: turns(50_001) }, /50001 turns/],
    [CHAT, { tools: tools(5001).map(asFunction) }, /5001 tools, and the proxy's limit is 5000/],
    ["/v1/responses", { tools: ["a", "b"].map(namespace) }, /5002 tools/],
    ["/v1/messages", { tools: [{ name: "t", input_schema: objects(8000) }] }, /`tools` has 8002 JSON objects.*8000/],
    [CHAT, { response_format: format(values(50_000)) }, /format has 50003 JSON values.*50000/],
    ["/v1/messages", { output_config: { format: format(objects(8000)) } }, /format has 8003 JSON objects/],
    ["/v1/responses", { text: { format: format(objects(8000)) } }, /format has 8003 JSON objects/],
  ]) {
    const proxy = scripted(["Fine."]);
    const response = await proxy.post(path, { model: "m", messages: ASK, ...request });
    assert.deepEqual([response.status, proxy.requests.length], [400, 0]);
    assert.match((await response.json()).error.message, message);
  }
});

test("a request at the limits is served", async () => {
  const proxy = scripted([{ calls: [["t4999", {}]] }]);
  const response = await proxy.chat({ messages: turns(50_000), tools: tools(5000).map(asFunction) });
  assert.equal((await response.json()).choices[0].message.tool_calls[0].function.name, "t4999");
});

import assert from "node:assert/strict";
import { asFunction, CLOCK, OSLO, reading, tagged, WEATHER } from "../../tests/js/proxy/support.js";
import { inTurn, printTable, ratio, sideBySide } from "../measure.js";
import { list, records } from "../workloads.js";
import { withProcesses } from "./processes.js";

const TOOLS = [WEATHER, CLOCK];
const CHUNK_MS = 50;
/** Three processes share the cores, so single rounds differ widely. */
const ROUNDS = 31;
const REPLIES = {
  Prose: { text: "It is snowing." },
  "A native call": { calls: [OSLO] },
  "A call as text": { text: tagged(...OSLO) },
};

/** The same conversation in each protocol: 100 KB in 100 turns. */
function bodies(script, stream) {
  const turn = (_, index) => ({ role: index % 2 ? "user" : "assistant", content: list(records(720)) });
  const messages = [{ role: "user", content: JSON.stringify(script) }, ...Array.from({ length: 100 }, turn)];
  const write = (body) => JSON.stringify({ model: "m", stream, ...body });
  return {
    "/v1/chat/completions": write({ messages, tools: TOOLS.map(asFunction) }),
    "/v1/messages": write({
      messages,
      tools: TOOLS.map(({ name, parameters }) => ({ name, input_schema: parameters })),
    }),
    "/v1/responses": write({ input: messages, tools: TOOLS.map((tool) => ({ type: "function", ...tool })) }),
  };
}

const post = (url, body) => fetch(url, { method: "POST", body, headers: { "content-type": "application/json" } });
const [CHAT] = Object.keys(bodies({}));

async function overhead({ mock, proxy }, name, reply, stream) {
  const requests = bodies({ replies: [reply] }, stream);
  const asking = (server, path) => async () => (await post(server.url + path, requests[path])).text();
  const through = Object.fromEntries(Object.keys(requests).map((path) => [path, asking(proxy, path)]));
  for (const ask of Object.values(through)) assert.match(await ask(), /get_weather|It i/);
  const time = await sideBySide({ direct: asking(mock, CHAT), ...through }, ROUNDS);
  const ratios = Object.keys(through).map((path) => [path, ratio(time[path] / time.direct)]);
  return {
    Reply: `${name}, ${stream ? "streamed" : "whole"}`,
    Direct: `${time.direct.toFixed(2)} ms`,
    ...Object.fromEntries(ratios),
  };
}

async function firstToken({ mock, proxy }, tokens) {
  const body = bodies({ replies: [{ text: tokens.join("") }], tokens, pauseMs: CHUNK_MS }, true)[CHAT];
  const waitOn = async (server) => {
    const start = performance.now();
    const stream = reading(await post(server.url + CHAT, body));
    await stream.until(/"content":"/);
    const waited = performance.now() - start;
    await stream.until();
    return waited;
  };
  const delays = await inTurn(Array(5), async () => (await waitOn(proxy)) - (await waitOn(mock)));
  return {
    "First chunks": tokens.join(" · "),
    "Delay, in chunks": (delays.sort((a, b) => a - b)[2] / CHUNK_MS).toFixed(1),
  };
}

export const proxy = () =>
  withProcesses(async (servers) => {
    // Three processes have code to compile.
    for (const stream of [false, true, false]) await overhead(servers, "", REPLIES["A call as text"], stream);
    const rows = await inTurn(Object.entries(REPLIES), ([name, reply]) =>
      inTurn([false, true], (stream) => overhead(servers, name, reply, stream)),
    );
    printTable(
      "A request of 100 KB through the proxy, as a multiple of the same chat sent to the mock itself",
      rows.flat(),
    );
    const openings = [
      ["It", " is", " snowing"],
      ["Un", "fortun", "ately"],
      ["雪", "が", "降る"],
      ["Get", " a", " coat"],
    ];
    printTable(
      "The first prose token, with tools declared",
      await inTurn(openings, (tokens) => firstToken(servers, tokens)),
    );
  });

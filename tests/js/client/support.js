import { createClient } from "llmend/runner";

export const weather = {
  name: "get_weather",
  description: "The weather in a city",
  parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
};
export const ASK = [{ role: "user", content: "Weather in Paris?" }];
export const PROPS = { default_generation_settings: { n_ctx: 2048 }, chat_template_caps: { supports_tools: true } };

export const completion = (message, finish_reason = "stop", usage = undefined) => ({
  choices: [{ index: 0, finish_reason, message: { role: "assistant", ...message } }],
  usage,
});
export const nativeCall = (name, args, id = "id") => ({ id, type: "function", function: { name, arguments: args } });
export const status = (code, body, headers) => () =>
  new Response(typeof body === "string" ? body : JSON.stringify(body), { status: code, headers });
export const events = (...chunks) => chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("");
export const delta = (fields, finish_reason = null) => ({ choices: [{ index: 0, delta: fields, finish_reason }] });

/** A client whose `fetch` gives the replies in turn: JSON, text, or what a function returns. `routes` answer apart. */
export function scripted(options, replies, routes = { "/props": PROPS }) {
  const requests = [];
  const fetch = async (url, init) => {
    const { pathname } = new URL(url);
    const request = { url, path: pathname, headers: init.headers, body: init.body && JSON.parse(init.body) };
    if (!(pathname in routes)) requests.push(request);
    const reply = routes[pathname] ?? replies.shift();
    return typeof reply === "function" ? reply(request, init) : status(200, reply)();
  };
  return { client: createClient({ baseUrl: "http://model.test", model: "m", fetch, ...options }), requests };
}

export async function streamed(client, messages, options) {
  const chunks = [];
  for await (const chunk of client.sendStream(messages, options)) chunks.push(chunk);
  return { chunks, response: chunks.at(-1).response };
}

export const inPieces =
  (pieces, code = 200) =>
  () =>
    new Response(
      new ReadableStream({
        start(controller) {
          for (const piece of pieces) controller.enqueue(piece);
          controller.close();
        },
      }),
      { status: code },
    );

const { env } = process;

/** The options of `createClient` for each server that the tests were given. `plain` has a template without tools. */
export const SERVERS = [
  env.LLMEND_LLAMA_URL && {
    name: "llama-server",
    options: { backend: "llamaserver", baseUrl: env.LLMEND_LLAMA_URL },
    plain: env.LLMEND_LLAMA_PLAIN_URL && { baseUrl: env.LLMEND_LLAMA_PLAIN_URL },
  },
  env.LLMEND_OLLAMA_URL && {
    name: "Ollama",
    options: { backend: "ollama", baseUrl: env.LLMEND_OLLAMA_URL, model: env.LLMEND_OLLAMA_MODEL },
    plain: env.LLMEND_OLLAMA_PLAIN_MODEL && { model: env.LLMEND_OLLAMA_PLAIN_MODEL },
  },
].filter(Boolean);

const strings = (name) => ({ type: "object", properties: { [name]: { type: "string" } }, required: [name] });

export const GET_WEATHER = {
  name: "get_weather",
  description: "Get the weather in a city",
  parameters: strings("city"),
};
export const REPORT = { name: "report", description: "Give the user the answer", parameters: strings("text") };
export const SYSTEM = "First call get_weather. Then call report with the answer.";

const exchange = (name, args, callId, content) => [
  { role: "assistant", content: "", toolCalls: [{ name, args, callId }] },
  { role: "tool", content, toolName: name, toolCallId: callId },
];

/** A small model calls tools far more readily once it has seen itself do so. */
export const afterAnExample = (question) => [
  { role: "system", content: SYSTEM },
  { role: "user", content: "What is the weather in Oslo?" },
  ...exchange("get_weather", { city: "Oslo" }, "call_000000001", "Snow"),
  ...exchange("report", { text: "Snow in Oslo." }, "call_000000002", "Sent"),
  { role: "user", content: question },
];

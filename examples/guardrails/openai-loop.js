// A plain OpenAI SDK loop with Guardrails added. Any OpenAI-compatible server will do:
//   OPENAI_BASE_URL=http://127.0.0.1:11434/v1 MODEL=qwen3 node examples/guardrails/openai-loop.js
import { Guardrails } from "llmend";
import OpenAI from "openai";

const { OPENAI_BASE_URL = "http://127.0.0.1:8080/v1", OPENAI_API_KEY = "unused", MODEL = "local" } = process.env;
const openai = new OpenAI({ baseURL: OPENAI_BASE_URL, apiKey: OPENAI_API_KEY });

const define = (name, description, key) => ({
  type: "function",
  function: {
    name,
    description,
    parameters: { type: "object", properties: { [key]: { type: "string" } }, required: [key] },
  },
});
const tools = [define("get_weather", "Get the weather in a city", "city"), define("answer", "Answer the user", "text")];
const implementations = { get_weather: ({ city }) => `4 °C and rain in ${city}`, answer: ({ text }) => text };

const guard = new Guardrails({ tools, requiredSteps: ["get_weather"], terminalTool: "answer" });
const messages = [{ role: "user", content: "What is the weather in Oslo?" }];

for (let turn = 0, isDone = false; !isDone; turn += 1) {
  if (turn === 10) throw new Error("No answer after 10 turns.");
  const [choice] = (await openai.chat.completions.create({ model: MODEL, messages, tools })).choices;
  const result = guard.check(choice.message, { finishReason: choice.finish_reason });
  if (result.action === "fatal") throw new Error(result.reason);
  messages.push(...result.messages);
  if (result.nudge) console.log(`${result.action}: ${result.nudge.content}`);

  for (const call of result.toolCalls ?? []) {
    const content = implementations[call.tool](call.args);
    console.log(`${call.tool}: ${content}`);
    messages.push({ role: "tool", tool_call_id: call.id, content });
    isDone = guard.record([call], [content]) || isDone;
  }
}

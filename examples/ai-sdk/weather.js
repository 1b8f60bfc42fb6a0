// Any OpenAI-compatible server will do:
//   BASE_URL=http://127.0.0.1:11434/v1 MODEL=qwen3 node examples/ai-sdk/weather.js
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs, tool, wrapLanguageModel } from "ai";
import { llmendMiddleware } from "llmend/ai-sdk";
import { z } from "zod";

const { BASE_URL = "http://127.0.0.1:8080/v1", MODEL = "local" } = process.env;
const local = createOpenAICompatible({ name: "local", baseURL: BASE_URL });
const middleware = llmendMiddleware({ onNote: ({ kind, reason }) => console.error(`${kind}: ${reason}`) });

const forecast = tool({
  description: "Get the forecast for a city",
  inputSchema: z.object({ city: z.string(), days: z.int() }),
  execute: ({ city, days }) => `Rain in ${city} for ${days} days`,
});

const { text } = await generateText({
  model: wrapLanguageModel({ model: local(MODEL), middleware }),
  tools: { forecast },
  stopWhen: stepCountIs(5),
  prompt: "What will the next three days be like in Oslo?",
});
console.log(text);

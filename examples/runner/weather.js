// node examples/runner/weather.js [MODEL]
// With a model's name it uses Ollama, and without one llama-server. BASE_URL says where, if not on the usual port.
import { createClient, ToolResolutionError, tool, Workflow, WorkflowRunner } from "llmend/runner";
import { z } from "zod";

const FORECASTS = new Map(Object.entries({ oslo: "Snow, -3 °C", paris: "Rain, 9 °C" }));

const getWeather = tool({
  name: "get_weather",
  description: "Get the weather in a city",
  parameters: z.object({ city: z.string() }),
  callable({ city }) {
    const forecast = FORECASTS.get(city.toLowerCase());
    if (!forecast) throw new ToolResolutionError(`There is no forecast for ${city}.`);
    return forecast;
  },
});
const report = tool({
  name: "report",
  description: "Give the user the answer",
  parameters: z.object({ text: z.string() }),
  callable: ({ text }) => text,
});
const workflow = new Workflow({
  name: "weather",
  tools: [getWeather, report],
  requiredSteps: ["get_weather"],
  terminalTool: "report",
});

const [model] = process.argv.slice(2);
const client = createClient({ backend: model ? "ollama" : "llamaserver", model, baseUrl: process.env.BASE_URL });
const runner = new WorkflowRunner({
  client,
  onMessage: ({ metadata, toolCalls, content }) => console.error(metadata.type, toolCalls ?? content),
});
console.log(await runner.run(workflow, "What is the weather in Paris?"));

// npm run test:live -- benches/retries.js. Whether a constrained retry helps a real model, each question both ways.
import { createClient, Workflow, WorkflowRunner } from "llmend/runner";
import { GET_WEATHER, REPORT, SERVERS, SYSTEM } from "../tests/live/support.js";
import { printTable } from "./measure.js";

const CITIES = ["Paris", "Lagos", "Kyoto", "Quito", "Perth"];
const WORDINGS = [
  "What is the weather in @?",
  "Do I need an umbrella in @?",
  "I land in @ tonight. What should I wear?",
  "@: warm or cold?",
];

async function attempt(client, constrainRetries, wording, city) {
  const cities = [];
  let calls = 0;
  const tools = [
    { ...GET_WEATHER, callable: (args) => cities.push(args.city) && "Rain, 9 °C" },
    { ...REPORT, callable: ({ text }) => text },
  ];
  const steps = { requiredSteps: ["get_weather"], terminalTool: "report" };
  const workflow = new Workflow({ name: "weather", tools, ...steps, systemPromptTemplate: SYSTEM });
  const counting = { ...client, send: (...args) => ++calls && client.send(...args) };
  const run = new WorkflowRunner({ client: counting, constrainRetries, maxIterations: 6 }).run(
    workflow,
    wording.replace("@", city),
  );
  const isFinished = await run.then(
    () => true,
    (error) => (error.name === "BackendError" ? Promise.reject(error) : false),
  );
  return { calls, isFinished, isRight: cities.some((it) => it.includes(city)) };
}

const rows = [];
for (const { name, options } of SERVERS) {
  const client = createClient({ ...options, temperature: 0, seed: 1, maxTokens: 48 });
  for (const constrainRetries of [false, true]) {
    const runs = [];
    for (const wording of WORDINGS)
      for (const city of CITIES) runs.push(await attempt(client, constrainRetries, wording, city));
    const share = (holds) => `${runs.filter(holds).length} of ${runs.length}`;
    rows.push({
      Server: name,
      Retries: constrainRetries ? "constrained" : "free",
      "Looked up the right city": share((run) => run.isRight),
      "And finished": share((run) => run.isRight && run.isFinished),
      "Model calls": runs.reduce((sum, run) => sum + run.calls, 0),
    });
    console.error(Object.values(rows.at(-1)).join(", "));
  }
}
printTable("A two-step workflow with no example in its history", rows);

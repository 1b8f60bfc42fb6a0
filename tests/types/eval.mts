import { evaluate, type Row, SCENARIOS, type Scenario, summarize } from "llmend/eval";
import { respondTool, Workflow } from "llmend/runner";

const own: Scenario = {
  name: "greeting",
  userMessage: "Hello",
  workflow: new Workflow({ name: "greeting", tools: [respondTool()], terminalTool: "respond" }),
  validate: ({ message }) => message === "Hello",
};
const rows: Row[] = [];
for await (const row of evaluate({ backend: { backend: "ollama", model: "any" }, scenarios: [...SCENARIOS, own] })) {
  rows.push(row);
}
export const lows: number[] = summarize(rows).map(({ wilson: [low] }) => low);
// @ts-expect-error: there is no such ablation
evaluate({ simulate: {}, ablations: ["no_luck"] });

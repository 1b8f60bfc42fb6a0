import { Guardrails } from "llmend";
import {
  createClient,
  generateObject,
  type LLMClient,
  respondTool,
  SlotWorker,
  streamObject,
  tool,
  Workflow,
  WorkflowRunner,
} from "llmend/runner";
import { z } from "zod";

const client = createClient({ backend: "ollama", model: "any", fetch });
const count = tool({
  name: "count",
  parameters: z.object({ text: z.string() }),
  callable: async ({ text }) => text.length,
});
// @ts-expect-error: the parameters have no such key
tool({ name: "wrong", parameters: z.object({ text: z.string() }), callable: ({ other }) => other });

const runner = new WorkflowRunner({ client });
const tools = [count, respondTool()];
export const length: number = await runner.run(new Workflow({ name: "a", tools, terminalTool: "count" }), "Go");
export const said: string = await new SlotWorker(runner).submit(
  new Workflow({ name: "b", tools, terminalTool: "respond" }),
  "Go",
);
// @ts-expect-error: either tool may end this one
export const either: number = await runner.run(
  new Workflow({ name: "c", tools, terminalTool: ["count", "respond"] }),
  "Go",
);

const flat = { name: "flat", parameters: { type: "object" }, callable: (args: Record<string, unknown>) => args };
new Workflow({ name: "d", tools: { flat, count }, terminalTool: "flat" });
new Workflow({
  name: "e",
  tools: [{ name: "e", callable: (args, { signal }) => [args.a, signal.aborted] }],
  terminalTool: "e",
});

const result = await generateObject({ client, schema: z.object({ age: z.number() }), prompt: "Age?" });
export const age: number | undefined = result.success ? result.data.age + result.attempts : undefined;
export const tokens: number | undefined = result.usage?.completionTokens;

const stream = streamObject({ client, schema: z.object({ age: z.number() }), system: "Be exact.", prompt: "Age?" });
for await (const partial of stream) {
  partial.age?.toFixed();
  // @ts-expect-error: it may be still to come
  partial.age.toFixed();
}
export const constrained: boolean = (await stream.result).constrained;

export const own: LLMClient = { send: async () => [{ tool: "count", args: { text: "a" } }] };
new Guardrails({ tools, terminalTool: "count" }).check(await client.send([], { tools }));

export const answer: string = await runner.run(new Workflow({ name: "chat", tools }), "Hello");
export const alone: string = await runner.run(new Workflow({ name: "chat", tools: [] }), "Hello");
declare const bare: Workflow;
// @ts-expect-error: nothing is known of what a bare `Workflow` gives
export const unknown: string = await runner.run(bare, "Go");

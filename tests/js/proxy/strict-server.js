// A scripted server that has rules for what it is sent, and two ways to hold a conversation with one.
import { createClient, tool, Workflow, WorkflowRunner } from "llmend/runner";
import { bodyOf } from "./model.js";
import { WEATHER } from "./support.js";

/** `objection` takes a request's body, and gives a refusal or nothing. The replies go in turn, and then the last again. */
export function strict(objection, replies) {
  let answered = 0;
  return (request) => {
    const reply = objection(request.body) || replies[Math.min(answered++, replies.length - 1)];
    return typeof reply === "function"
      ? reply(request)
      : new Response(bodyOf(reply, request.path, request.body.stream).join(""));
  };
}

/** Asks, sends the calls' results back, and returns the second reply. */
export async function twoTurns(way, proxy) {
  const first = await way.ask(proxy);
  return way.ask(proxy, { messages: first.history("rain") });
}

/** Runs a workflow that ends with `report`. */
export async function runOn(server, clientOptions, runnerOptions, runOptions) {
  const requests = [];
  const fetch = (url, { body, headers }) => {
    requests.push(JSON.parse(body));
    return server({ path: new URL(url).pathname, body: requests.at(-1), headers });
  };
  const client = createClient({ backend: "openai", baseUrl: "http://model.test", model: "m", fetch, ...clientOptions });
  const tools = [
    tool({ ...WEATHER, callable: () => "rain ".repeat(600) }),
    tool({ name: "report", description: "", parameters: { type: "object" }, callable: () => "done" }),
  ];
  const workflow = new Workflow({ name: "weather", tools, terminalTool: "report" });
  const result = await new WorkflowRunner({ client, ...runnerOptions }).run(workflow, "Oslo?", runOptions);
  return { result, requests };
}

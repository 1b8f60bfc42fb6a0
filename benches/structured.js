// How often a real model's first reply is valid, with and without the schema as a constraint.
import assert from "node:assert/strict";
import { createClient, generateObject } from "llmend/runner";
import { SERVERS } from "../tests/live/support.js";
import { inTurn, printTable } from "./measure.js";
import { TASKS } from "./structured-tasks.js";

/** One result for each prompt. They share a system message, which the server then has in its cache. */
function firstReplies(client, { schema, system, prompts }, constrain) {
  return inTurn(prompts, async (prompt) => {
    const result = await generateObject({ client, schema, system, prompt, constrain, maxRetries: 0 });
    const isValid = result.success && result.attempts === 1;
    const outcome = isValid ? JSON.stringify(result.data) : `FAILED ${result.errors[0]?.message ?? "at first"}`;
    console.error(`${client.backend}, ${result.constrained ? "constrained" : "free"}: ${outcome}`);
    return { isValid, isClean: isValid && result.edits.length === 0 };
  });
}

const validIn = (results) => results.filter(({ isValid }) => isValid).length;

export async function structured() {
  assert(SERVERS.length > 0, "This needs servers: npm run test:live -- --granite benches/index.js structured");
  const rows = await inTurn(SERVERS, ({ name, options }) =>
    inTurn([true, false], async (constrain) => {
      const client = createClient({ ...options, temperature: 0, seed: 1, maxTokens: 200 });
      const byTask = await inTurn(Object.values(TASKS), (task) => firstReplies(client, task, constrain));
      const all = byTask.flat();
      return {
        Server: name,
        Constrained: constrain ? "yes" : "no",
        ...Object.fromEntries(Object.keys(TASKS).map((task, index) => [task, validIn(byTask[index])])),
        Valid: `${validIn(all)} of ${all.length}`,
        "With no repair": all.filter(({ isClean }) => isClean).length,
      };
    }),
  );
  printTable("First replies that are valid", rows.flat());
}

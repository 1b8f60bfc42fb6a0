// What each runtime is asked to do. It is copied into the project under test, and uses nothing but web standards.

function streamed({ createRepairStream }, { input, schema }) {
  const stream = createRepairStream({ schema });
  for (let at = 0; at < input.length; at += 7) stream.push(input.slice(at, at + 7));
  return stream.end().data;
}

function outcome(llmend, { input, schema, text, tools, finishReason }) {
  try {
    if (tools) return llmend.rescueToolCalls(text, tools, { finishReason });
    return { ...llmend.repairOutput({ input, schema }), streamed: streamed(llmend, { input, schema }) };
  } catch (error) {
    return { thrown: error.message };
  }
}

/** All that a caller can read of each result, as JSON text. */
export const outcomes = (llmend, cases) => JSON.stringify(cases.map((it) => outcome(llmend, it)));

/** One step of a task whose state was saved by an earlier one. */
export function guarded({ Guardrails }, { state, reply }) {
  const options = { toolNames: ["search", "answer"], requiredSteps: ["search"], terminalTool: "answer" };
  const guard = state ? Guardrails.restore(options, state) : new Guardrails(options);
  const { action, toolCalls = [] } = guard.check(reply);
  return { action, isDone: guard.record(toolCalls), state: guard.toJSON() };
}

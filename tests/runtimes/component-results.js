import assert from "node:assert/strict";
import { repairOutput, rescueToolCalls } from "llmend";
import { allCases } from "../js/cases.js";

const text = (json) => (json === undefined ? undefined : JSON.stringify(json));

/** The cases as the component takes them, with JSON as text. A WIT string cannot hold half a surrogate pair. */
export const COMPONENT_CASES = allCases
  .filter((it) => (it.input ?? it.text).isWellFormed())
  .map((it) => ({
    ...it,
    schema: text(it.schema),
    tools: it.tools?.map(({ name, parameters }) => ({ name, parameters: text(parameters) })),
  }));

const kinds = (edits) => edits.map(({ kind }) => kind);

function expected({ input, schema, text, tools, finishReason }) {
  if (tools) {
    const parsed = tools.map(({ name, parameters }) =>
      parameters ? { name, parameters: JSON.parse(parameters) } : name,
    );
    const { calls, rejected, content } = rescueToolCalls(text, parsed, { finishReason });
    return {
      calls: calls.map(({ tool, args, dialect }) => [tool, args, dialect]),
      rejected: rejected.map(({ reason }) => reason),
      content,
    };
  }
  const { success, data, truncated, risk, edits } = repairOutput({ input, schema: schema && JSON.parse(schema) });
  return success ? { data, truncated, risk, edits: kinds(edits) } : { isRefused: true };
}

function actual({ success, data, refusal, truncated, risk, edits, calls, rejected, content }) {
  if (calls) {
    return {
      calls: calls.map(({ tool, args, dialect }) => [tool, JSON.parse(args), dialect]),
      rejected: rejected.map(({ reason }) => reason),
      content,
    };
  }
  return success ? { data: JSON.parse(data), truncated, risk, edits: kinds(edits) } : { isRefused: !!refusal.message };
}

/** `results` are the component's records, one for each of `COMPONENT_CASES`. */
export function assertSameAsJavaScript(results) {
  assert.equal(results.length, COMPONENT_CASES.length);
  for (const [index, it] of COMPONENT_CASES.entries()) assert.deepEqual(actual(results[index]), expected(it), it.id);
}

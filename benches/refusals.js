// Input that has to be refused, or that could cost without bound. `node refusals.js NAME` runs one and prints its cost.
import { createRepairStream, Guardrails, repairOutput, rescueToolCalls } from "llmend";
import { createProxy } from "llmend/proxy";

const LIMIT = 16 * 1024 * 1024;
const tools = ["count"];
const brackets = (count) => Buffer.alloc(count, "[").toString();
const nested = (depth, leaf) => `${'{"a":'.repeat(depth)}${leaf}${"}".repeat(depth)}`;
const ref = (name) => ({ $ref: `#/$defs/${name}` });

function outcomeOf(input, schema) {
  try {
    return repairOutput({ input, schema }).errors[0]?.reason ?? "accepted";
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return "unusable schema";
  }
}

function doubling(levels) {
  const level = (_, index) => [index, { anyOf: [ref(index + 1), ref(index + 1)] }];
  return { ...ref(0), $defs: { ...Object.fromEntries(Array.from({ length: levels }, level)), [levels]: false } };
}

const holding = (key) => ({ type: "object", properties: { a: { $ref: "#" }, [key]: true }, required: ["a"] });
const RECURSIVE_UNION = { anyOf: [holding("b"), holding("c"), { type: "null" }] };
const CYCLE = { ...ref("a"), $defs: { a: { anyOf: [ref("b"), { type: "null" }] }, b: { allOf: [ref("a")] } } };
const NEAR_MATCH = JSON.stringify(`${"a".repeat(60)}!`);

async function statusOf(body) {
  const { fetch } = createProxy({ backendUrl: "http://model.test", fetch: () => new Response(null, { status: 500 }) });
  return (await fetch("http://proxy.test/v1/chat/completions", { method: "POST", body })).status;
}

function streamed(text) {
  const stream = createRepairStream();
  stream.push(text);
  return stream.end().errors[0].reason;
}

/** Each makes its input, and then gives what is to be measured. */
export const REFUSALS = {
  "A repair of more than 16 MiB": [() => brackets(LIMIT + 1), outcomeOf],
  "A stream of more than 16 MiB": [() => brackets(LIMIT + 1), streamed],
  "A rescue of more than 16 MiB": [() => brackets(LIMIT + 1), (it) => rescueToolCalls(it, tools).rejected[0].reason],
  "A check of more than 16 MiB": [
    () => brackets(LIMIT + 1),
    (it) => new Guardrails({ tools, terminalTool: "count" }).check(it).action,
  ],
  "A request of more than 32 MiB": [() => brackets(2 * LIMIT + 1), statusOf],
  "A repair of 16 MiB of `[`": [() => brackets(LIMIT), outcomeOf],
  "A request of 16 MiB of `[`": [() => brackets(LIMIT), statusOf],
  "Unions of references, 2⁶⁰ ways": [() => doubling(60), (schema) => outcomeOf("1", schema)],
  "A recursive union, 500 deep": [() => nested(500, 1), (input) => outcomeOf(input, RECURSIVE_UNION)],
  "A cycle of references": [() => CYCLE, (schema) => outcomeOf("1", schema)],
  "The pattern `^(a+)+$`": [() => ({ pattern: "^(a+)+$" }), (schema) => outcomeOf(NEAR_MATCH, schema)],
  "The pattern `^(a+)+\\1$`": [() => ({ pattern: "^(a+)+\\1$" }), (schema) => outcomeOf(NEAR_MATCH, schema)],
};

if (process.argv[1] === import.meta.filename) {
  const [make, refuse] = REFUSALS[process.argv[2]];
  const input = make();
  outcomeOf("1", { type: "integer" });
  const [start, before] = [performance.now(), process.memoryUsage.rss()];
  const outcome = await refuse(input);
  const growth = Math.max(0, process.resourceUsage().maxRSS * 1024 - before);
  console.log(JSON.stringify({ outcome, milliseconds: performance.now() - start, growth }));
}

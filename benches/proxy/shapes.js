// The requests that cost the proxy most, each as large as its limits allow, and how to write one in each protocol.
import { asFunction } from "../../tests/js/proxy/support.js";

const [TOOLS, TURNS, SCHEMA_OBJECTS, SCHEMA_VALUES, BODY_BYTES] = [5000, 50_000, 8000, 50_000, 30e6];

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const object = (count, property) => ({
  type: "object",
  properties: Object.fromEntries(times(count, (index) => [`p${index}`, property(index)])),
});
const PATTERNS = ["[a-z]+(\\.[a-z]+)*", "\\w{1,500}", "[\\w-.]+", "\\p{L}{1,200}", "(?!b)[^\\s@]{1,64}"];
const patterned = (index) => ({ type: "string", pattern: `^${index}:${PATTERNS[index % PATTERNS.length]}$` });
const matching = (count) => Object.fromEntries(times(count, (index) => [`p${index}`, `${index}:a`]));
const SMALL = object(1, () => ({ type: "string" }));

/** The model's first reply has an object where `p0` has to be a string, so each request is retried. */
const FAULT = { p0: { a: 1, b: 2 } };
const calling = (parameters, args) => ({
  tools: [{ name: "t0", parameters }],
  replies: [{ ...args, ...FAULT }, args].map((it) => ({ calls: [["t0", it]] })),
});
const withTurns = (turns) => ({ ...calling(SMALL, { p0: "a" }), turns });
const said = (index, content) => ({ role: index % 2 ? "user" : "assistant", content });

export const SHAPES = {
  "200 KB of patterns in 500 tools": () => ({
    ...calling(SMALL, matching(6)),
    tools: times(500, (tool) => ({ name: `t${tool}`, parameters: object(6, (at) => patterned(at + 6 * tool)) })),
  }),
  "The same in one tool, whose call meets them all": () => calling(object(3200, patterned), matching(3200)),
  "The same in a JSON format": () => ({
    schema: object(3200, patterned),
    replies: [{ ...matching(3200), ...FAULT }, matching(3200)].map((it) => JSON.stringify(it)),
  }),
  "The same as patterns for keys": () => {
    const patternProperties = Object.fromEntries(times(3200, (at) => [patterned(at).pattern, { type: "string" }]));
    return calling({ ...SMALL, patternProperties }, matching(100));
  },
  "A pattern that backtracks, on 100 strings": () => {
    const args = Object.fromEntries(times(100, (index) => [`p${index}`, `${"a".repeat(40)}!`]));
    return calling(
      object(100, (index) => ({ type: "string", pattern: `^(a+)+\\1$|^${index}$` })),
      args,
    );
  },
  "A tool with 6,000 keywords that cannot be compiled": () =>
    calling(
      object(3000, (index) => ({ type: "string", $ref: `https://schemas.test/${index}`, minLength: "1" })),
      matching(3000),
    ),
  "A tool with the most properties": () => {
    const count = SCHEMA_OBJECTS - 10;
    return calling(
      object(count, () => ({ type: "string", maxLength: 9 })),
      matching(count),
    );
  },
  "A tool with the longest enum": () =>
    calling(
      object(1, () => ({ enum: times(SCHEMA_VALUES - 20, (index) => `value ${index}`) })),
      { p0: "Value 7" },
    ),
  "The most tools": () => ({
    ...calling(SMALL, { p0: "0:a" }),
    tools: times(TOOLS, (tool) => ({ name: `t${tool}`, parameters: object(10, patterned) })),
  }),
  "The most tools, in 30 MB": () => ({
    ...calling(SMALL, { p0: "0:a" }),
    tools: times(TOOLS, (tool) => ({ name: `t${tool}`, parameters: object(92, patterned) })),
  }),
  "The most turns": () => withTurns(times(TURNS - 1, (index) => said(index, "Go on."))),
  "The most turns, all the user's": () => withTurns(times(TURNS - 1, () => said(1, "Go on."))),
  "The most turns, in 30 MB": () =>
    withTurns(times(TURNS - 1, (index) => said(index, "Go on.\n".repeat(BODY_BYTES / TURNS / 8)))),
  "30 MB of one string": () => withTurns([said(0, "Yes?"), said(1, "a".repeat(BODY_BYTES))]),
  "30 MB of tiny values": () => ({ ...withTurns([]), more: { extra: Array(BODY_BYTES / 2).fill(0) } }),
};

const asMessages = ({ messages, tools, schema }) => ({
  messages,
  tools: tools?.map(({ name, parameters }) => ({ name, input_schema: parameters })),
  output_config: schema && { format: { type: "json_schema", schema } },
});

export const ROUTES = {
  "/v1/chat/completions": ({ messages, tools, schema }) => ({
    messages,
    tools: tools?.map(asFunction),
    response_format: schema && { type: "json_schema", json_schema: { name: "reply", schema } },
  }),
  "/v1/messages": asMessages,
  "/v1/responses": ({ messages, tools, schema }) => ({
    input: messages,
    tools: tools?.map((tool) => ({ type: "function", ...tool })),
    text: schema && { format: { type: "json_schema", name: "reply", schema } },
  }),
  "/v1/messages/count_tokens": asMessages,
};

/** The first turn is the mock's script. Each body has schemas of its own, so that none is found compiled. */
export function bodyFor({ replies, turns = [], tools, schema, more }, route) {
  const fresh = (schema) => schema && { ...schema, title: crypto.randomUUID() };
  const request = {
    messages: [{ role: "user", content: JSON.stringify({ replies }) }, ...turns],
    tools: tools?.map((tool) => ({ ...tool, parameters: fresh(tool.parameters) })),
    schema: fresh(schema),
  };
  return JSON.stringify({ model: "m", ...ROUTES[route](request), ...more });
}

import { z } from "zod";

export const SIZES = { "1 KB": 1e3, "100 KB": 1e5, "1 MB": 1e6 };

const CITIES = ["Oslo", "Porto", "Kyoto", "Lagos", "Quito", "Perth", "Zürich"];

const record = (id) => ({
  id,
  name: `Customer number ${id}`,
  city: CITIES[id % CITIES.length],
  balance: ((id * 7919) % 100000) / 100,
  active: id % 3 === 0,
  tags: ["retail", id % 2 ? "new" : "returning"],
});

export const SCHEMA = {
  type: "array",
  items: {
    type: "object",
    properties: {
      id: { type: "integer" },
      name: { type: "string" },
      city: { type: "string" },
      balance: { type: "number" },
      active: { type: "boolean" },
      tags: { type: "array", items: { type: "string" } },
    },
    required: ["id", "name", "city", "balance", "active", "tags"],
  },
};

export const ZOD_SCHEMA = z.array(
  z.object({
    id: z.int(),
    name: z.string(),
    city: z.string(),
    balance: z.number(),
    active: z.boolean(),
    tags: z.array(z.string()),
  }),
);

/** JSON texts of records, about `bytes` in all. */
export function records(bytes) {
  const texts = [];
  for (let length = 0; length < bytes; length += texts.at(-1).length + 2)
    texts.push(JSON.stringify(record(texts.length)));
  return texts;
}

export const list = (texts) => `[\n${texts.join(",\n")}\n]`;
const fenced = (texts) => `\`\`\`json\n${list(texts)}\n\`\`\``;
const withTrailingComma = (text) => text.replace(/}$/, ",}");
const withQuotedNumber = (text) => text.replace(/"id":(\d+)/, '"id":"$1"');

export const WORKLOADS = {
  Valid: { input: list },
  "Fenced, trailing commas": { input: (texts) => fenced(texts.map(withTrailingComma)) },
  "The same, quoted numbers, JSON Schema": {
    input: (texts) => fenced(texts.map(withTrailingComma).map(withQuotedNumber)),
    schema: SCHEMA,
  },
};

export const run =
  (unit, before = "", after = "") =>
  (bytes) =>
    before + unit.repeat(bytes / unit.length) + after;

/** Text that makes a careless repairer scan the same bytes again and again. */
export const RUNS = {
  "`{`": run("{"),
  "`{ `": run("{ "),
  "`{a} `": run("{a} "),
  "`[a ` and then a value": run("[a ", "", '{"a": 1}'),
  Fences: run("```json\n", "", '{"a": 1}'),
  "Fenced values": run('```json\n{"a": 1}\n```\n'),
  "`<think>`": run("<think>"),
  "`<think>` blocks": run("<think>{}</think>", "", '{"a": 1}'),
  "`/*`": run("/*", "["),
  Comments: run("/* c */ // d\n", "[1, ", "2]"),
  "Inner quotes": run('say "hi", then ', '{"a": "', '"}'),
  "Items with apostrophes": run("'O'Brien', ", "[", "'x']"),
  "Joined strings": run('"line " +\n', '{"a": ', '"x"}'),
  "Unescaped LaTeX": run("$\\frac{1}{2} \\to \\nu$ ", '{"a": "', '"}'),
  "Broken values": run('{"a": ?\n\n'),
};

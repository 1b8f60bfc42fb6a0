// The commonest work, against the fastest library that does it.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { Validator } from "@cfworker/json-schema";
import Ajv from "ajv";
import { build } from "esbuild";
import { root } from "../scripts/run.js";
import { inTurn, printTable, ratio, sideBySide } from "./measure.js";
import { streamsAgainstPeers } from "./stream.js";
import { list, records, SCHEMA, WORKLOADS, ZOD_SCHEMA } from "./workloads.js";

/** Gzipped JSON Lines, each with an `input` and a `schema`. */
const REAL_REPLIES = resolve(root, process.env.LLMEND_REPLIES ?? "../shared/corpora/zeroeval/cases.jsonl.gz");

/** It ships only TypeScript. */
async function importJaison() {
  const options = { absWorkingDir: root, entryPoints: ["jaison"], bundle: true, format: "esm", write: false };
  const { outputFiles } = await build(options);
  return (await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`)).default;
}

const jaison = await importJaison();

function checked(parse, schema, options) {
  const validate = new Ajv(options).compile(schema);
  return (input) => {
    const data = parse(input);
    return validate(data) ? data : null;
  };
}

/** Neither side has seen such a schema, as an object or as text. */
let schemaCount = 0;
function newSchema() {
  schemaCount += 1;
  const { properties, required } = SCHEMA.items;
  const own = Object.entries(properties).map(([key, schema]) => [key, { ...schema }]);
  return { description: `Customer ${schemaCount}`, type: "object", properties: Object.fromEntries(own), required };
}

function withNewValidator(input) {
  const data = JSON.parse(input);
  return new Validator(newSchema()).validate(data).valid ? data : null;
}

function oneReplyRaces(repairOutput) {
  const ours = (schema) => (input) => repairOutput({ schema, input }).data;
  const [valid, faulty] = [list(records(1e3)), (bytes) => Object.values(WORKLOADS).at(-1).input(records(bytes))];
  const mended = checked(jaison, SCHEMA, { coerceTypes: true });
  return [
    ["Valid, 1 KB, Zod 4", "`JSON.parse`, then Zod", valid, ours(ZOD_SCHEMA), (it) => ZOD_SCHEMA.parse(JSON.parse(it))],
    ["Valid, 1 KB, JSON Schema", "`JSON.parse`, then Ajv", valid, ours(SCHEMA), checked(JSON.parse, SCHEMA)],
    ["Fenced, faulty, a quoted number, 200 B", "`jaison`, then Ajv with coercion", faulty(200), ours(SCHEMA), mended],
    ["The same, 100 KB", "The same", faulty(1e5), ours(SCHEMA), mended],
    [
      "A new schema, then one small valid reply",
      "`@cfworker/json-schema`",
      records(1)[0],
      (input) => repairOutput({ schema: newSchema(), input }).data,
      withNewValidator,
    ],
  ];
}

async function race([Work, Peer, input, ours, theirs]) {
  assert.deepEqual(ours(input), theirs(input));
  assert(ours(input));
  const time = await sideBySide({ ours: () => ours(input), theirs: () => theirs(input) });
  return { Work, Peer, "Our time over theirs": ratio(time.ours / time.theirs) };
}

/** The two need not agree here, since the peer misreads some of the replies. */
async function onRealReplies(repairOutput) {
  const bySchema = new Map();
  const lines = gunzipSync(readFileSync(REAL_REPLIES)).toString().trim().split("\n");
  const replies = lines.map((line) => {
    const { input, schema } = JSON.parse(line);
    const text = JSON.stringify(schema);
    if (!bySchema.has(text)) bySchema.set(text, { schema, peer: checked(jaison, schema, { coerceTypes: true }) });
    return { input, ...bySchema.get(text) };
  });
  const attempt = ({ peer, input }) => {
    try {
      return peer(input);
    } catch {
      return null;
    }
  };
  const time = await sideBySide({
    ours: () => replies.map(({ schema, input }) => repairOutput({ schema, input }).data),
    theirs: () => replies.map(attempt),
  });
  const [Work, Peer] = [`${replies.length.toLocaleString("en")} real replies`, "`jaison`, then Ajv with coercion"];
  return { Work, Peer, "Our time over theirs": ratio(time.ours / time.theirs) };
}

export async function peers() {
  const { repairOutput } = await import("llmend");
  const rows = [...(await inTurn(oneReplyRaces(repairOutput), race)), ...(await streamsAgainstPeers())];
  if (existsSync(REAL_REPLIES)) rows.push(await onRealReplies(repairOutput));
  printTable("Against the fastest peers", rows);
}

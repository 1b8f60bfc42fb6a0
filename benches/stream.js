import assert from "node:assert/strict";
import { JSONParser } from "@streamparser/json";
import { parse as parseRiver } from "jsonriver";
import { createRepairStream, repairStream } from "llmend";
import { parse } from "partial-json";
import { inTurn, printTable, ratio, sideBySide } from "./measure.js";
import { list, records, WORKLOADS } from "./workloads.js";

const SENTENCE = 'The parser reads each character once, and "quotes" or a line break do not change that.\n';
const FAULTY = Object.values(WORKLOADS).at(-1);
const INPUTS = {
  Records: { write: (bytes) => list(records(bytes)) },
  "One long string": { write: (bytes) => JSON.stringify({ text: SENTENCE.repeat(bytes / SENTENCE.length) }) },
  "Faulty records, with a schema": { write: (bytes) => FAULTY.input(records(bytes)), schema: FAULTY.schema },
};

const inFours = (text) => text.match(/[\s\S]{1,4}/g);

function pushed(chunks, schema) {
  const stream = createRepairStream({ schema });
  let view;
  for (const chunk of chunks) view = stream.push(chunk);
  stream.end();
  return view;
}

async function* sourceOf(chunks) {
  for (const chunk of chunks) yield chunk;
}

async function lastOf(values) {
  let last;
  for await (const value of values) last = value;
  return last;
}

const iterated = (chunks, schema) => lastOf(repairStream(sourceOf(chunks), { schema }));

/** The callback does the least that it can. To show an open string, an application would also put it in its parent. */
function written(chunks) {
  const parser = new JSONParser({ emitPartialTokens: true, emitPartialValues: true });
  let last;
  parser.onValue = ({ value }) => {
    last = value;
  };
  for (const chunk of chunks) parser.write(chunk);
  return last;
}

function reparsed(chunks) {
  let [text, view] = [""];
  for (const chunk of chunks) {
    text += chunk;
    view = parse(text);
  }
  return view;
}

async function growth(name, { write, schema }, follow) {
  const sizes = [1e4, 1e5, 1e6].map((bytes) => inFours(write(bytes)));
  assert.deepEqual(await follow(sizes[0], schema), JSON.parse(schema ? list(records(1e4)) : sizes[0].join("")));
  const time = await sideBySide(
    Object.fromEntries(sizes.map((chunks, index) => [index, () => follow(chunks, schema)])),
  );
  return {
    Input: `${name}, ${follow === pushed ? "push" : "repairStream"}`,
    "100 KB against 10 KB": ratio(time[1] / time[0]),
    "1 MB against 100 KB": ratio(time[2] / time[1]),
    "1 MB": `${time[2].toFixed(0)} ms`,
  };
}

async function againstPeer(name, { write }) {
  const chunks = inFours(write(1e4));
  assert.deepEqual(pushed(chunks), reparsed(chunks));
  const time = await sideBySide({ ours: () => pushed(chunks), theirs: () => reparsed(chunks) });
  return { Input: name, "llmend is faster by": ratio(time.theirs / time.ours) };
}

/** Rows for the table of the fastest peers. Our side includes the whole repair at the end. */
export function streamsAgainstPeers() {
  const chunks = inFours(list(records(1e5)));
  const races = [
    ["`push`, 100 KB of records, 4 characters a chunk", "`@streamparser/json` with partial values", pushed, written],
    ["`repairStream`, the same", "`jsonriver`", iterated, (chunks) => lastOf(parseRiver(sourceOf(chunks)))],
  ];
  return inTurn(races, async ([Work, Peer, ours, theirs]) => {
    assert.deepEqual(await ours(chunks), await theirs(chunks));
    const time = await sideBySide({ ours: () => ours(chunks), theirs: () => theirs(chunks) });
    return { Work, Peer, "Our time over theirs": ratio(time.ours / time.theirs) };
  });
}

export async function stream() {
  const inputs = Object.entries(INPUTS);
  printTable(
    "10 KB in chunks of 4 characters, against partial-json",
    await inTurn(inputs.slice(0, 2), (it) => againstPeer(...it)),
  );
  const rows = await inTurn([pushed, iterated], (follow) => inTurn(inputs, (it) => growth(...it, follow)));
  printTable("Growth of the time of a stream in chunks of 4 characters", rows.flat());
}

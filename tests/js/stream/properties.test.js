// Seeded, and LLMEND_SEEDS takes it further.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createRepairStream, repairOutput } from "llmend";
import { repairCases } from "../cases.js";
import { cutter, random } from "../support.js";

const SEEDS = Number(process.env.LLMEND_SEEDS ?? 500);

/** Checks what has to hold for any text, and returns the last live view and the result. */
function follow(chunks, schema) {
  const input = chunks.join("");
  const stream = createRepairStream({ schema });
  const taken = chunks.map((chunk) => {
    const [live, snapshot] = [stream.push(chunk), stream.snapshot()];
    assert.deepEqual(snapshot, live, input);
    return [snapshot, structuredClone(live)];
  });
  const result = stream.end();
  assert.deepEqual({ ...result }, { ...repairOutput({ schema, input }) }, input);
  for (const [snapshot, asItWas] of taken) assert.deepEqual(snapshot, asItWas, input);
  return { views: taken.map(([snapshot]) => snapshot), result };
}

function isJson(text) {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

test("every labelled case ends as a whole repair does, and most show its value before the end", () => {
  let [repaired, shown] = [0, 0];
  for (const [seed, { input, schema }] of repairCases.entries()) {
    for (const chunks of [[input], input.split(""), cutter(random(seed))(input)]) {
      const { views, result } = follow(chunks, schema);
      if (!result.success) continue;
      if (isJson(input)) assert.deepEqual(views.at(-1), result.data, input);
      repaired += 1;
      shown += Number(JSON.stringify(views.at(-1)) === JSON.stringify(result.data));
    }
  }
  assert.ok(shown > 0.9 * repaired, `${shown} of ${repaired}`);
});

const TEXT = [
  "a",
  "é",
  "雪",
  "😀",
  "\ud83d",
  "\ude00",
  '"',
  "'",
  "\\",
  "\n",
  " ",
  "}",
  "]",
  "{",
  ",",
  ":",
  "```",
  "<think>",
  "</think>",
];
const SCALARS = [0, -1.5e-7, 12, 1e21, true, false, null];

function anyValue(rng, depth = 0) {
  const text = () => Array.from({ length: rng.below(6) }, () => rng.pick(TEXT)).join("");
  const children = () => Array.from({ length: rng.below(5) }, () => anyValue(rng, depth + 1));
  const key = () => rng.pick([text(), text(), "__proto__", "0", "constructor"]);
  const makers = [
    text,
    () => rng.pick(SCALARS),
    children,
    () => Object.fromEntries(children().map((it) => [key(), it])),
  ];
  return rng.pick(depth > 3 ? makers.slice(0, 2) : makers)();
}

/** With any layout, and with escapes or with raw halves of characters. */
function anyJson(rng) {
  const json = JSON.stringify(anyValue(rng), null, rng.pick([0, 1]));
  const escaped = json.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const raw = json.replace(/\\\\|\\u(d[\da-f]{3})/g, (all, hex) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : all,
  );
  return rng.pick(["", " \n"]) + rng.pick([json, escaped, raw]) + rng.pick(["", "\n", " ".repeat(1100)]);
}

test("for valid JSON, the last live view is the value", () => {
  for (let seed = 0; seed < SEEDS; seed += 1) {
    const rng = random(seed);
    const json = anyJson(rng);
    assert.deepEqual(follow(cutter(rng)(json)).views.at(-1), JSON.parse(json), `seed ${seed}: ${json}`);
  }
});

test("damaged text, with or without a schema, ends as a whole repair does", () => {
  for (let seed = 0; seed < SEEDS; seed += 1) {
    const rng = random(seed);
    const { input, schema } = rng.pick([
      rng.pick(repairCases),
      { input: anyJson(rng).trim(), schema: rng.pick(repairCases).schema },
    ]);
    let text = input;
    for (let harm = rng.below(4); harm > 0; harm -= 1) {
      const at = rng.below(text.length + 1);
      text =
        text.slice(0, at) +
        rng.pick(["", rng.pick(TEXT), `\n${rng.pick(repairCases).input}`]) +
        text.slice(at + rng.below(3));
    }
    follow(cutter(rng)(text), schema);
  }
});

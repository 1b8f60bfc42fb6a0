// The option `lenient`, wherever repair's options are taken.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { createRepairStream, repair } from "llmend";
import { generateObject } from "llmend/runner";
import { z } from "zod";
import { scriptedClient } from "../runner/support.js";
import { boolean, each, number, object } from "../support.js";

const Order = z.object({ paid: z.boolean(), total: z.number() });
const [reply, order] = ['{"paid": "yes", "total": -7,250.00}', { paid: true, total: -7250 }];

test("repair", async () => assert.deepEqual(await repair(Order, reply, { lenient: true }), order));

test("generateObject needs no second attempt", async () => {
  const { data, attempts } = await generateObject({
    client: scriptedClient([reply]),
    schema: Order,
    prompt: "Go",
    lenient: true,
  });
  assert.deepEqual([data, attempts], [order, 1]);
});

test("a stream shows each reading as it arrives, however the text is split", () => {
  const schema = Order.extend({
    due: z.date(),
    tip: z.number().nullable(),
    note: z.string(),
    tax: z.number().nullable(),
  });
  const text = '{"paid": "yes", "total": -7,250.00, "due": "3 May 2025", "tip": "N/A", "note": "Soon';
  const soFar = { ...order, due: new Date("2025-05-03"), tip: null, note: "Soon" };
  for (const chunks of [[text], [...text]]) {
    const stream = createRepairStream({ schema, lenient: true });
    for (const chunk of chunks) stream.push(chunk);
    assert.deepEqual(stream.snapshot(), soFar);
    assert.deepEqual(stream.push('"}'), { ...soFar, tax: null });
    assert.deepEqual(stream.end().data, { ...soFar, tax: null });
  }
});

describe("the command", () => {
  const cwd = mkdtempSync(join(tmpdir(), "llmend-lenient-"));
  after(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "reply.txt"), reply);
  writeFileSync(join(cwd, "schema.json"), JSON.stringify(object({ paid: boolean, total: number })));
  const cli = fileURLToPath(new URL("../../../pkg/cli.js", import.meta.url));
  const run = (args, input) =>
    spawnSync(process.execPath, [cli, "repair", "--schema", "schema.json", ...args.split(" ")], {
      cwd,
      input,
      encoding: "utf8",
    });
  each(
    [
      ["--lenient reply.txt", ""],
      ["reply.txt --lenient", ""],
      ["--lenient booleans,numbers reply.txt", ""],
      ["--lenient --lines reply.txt", ""],
      ["--lenient", reply],
      ["--lenient -", reply],
      ["--lenient=numbers,booleans", reply],
    ],
    (args, input) => assert.deepEqual(JSON.parse(run(args, input).stdout), order),
  );
  test("only the listed kinds", () => assert.match(run("--lenient numbers", reply).stderr, /paid: expected a boolean/));
  test("an unknown kind is named", () => {
    const { status, stderr } = run("--lenient number", reply);
    assert.equal(status, 2);
    assert.match(stderr, /--lenient takes booleans, numbers, nulls, dates, and "number" is none of them/);
  });
});

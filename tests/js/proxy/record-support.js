import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { inflateSync } from "node:zlib";
import { cli } from "../node/support.js";
import { eventually, scripted } from "./support.js";

/** A scripted proxy that records. `records(count)` waits for that many. */
export function recorded(replies, options) {
  const all = [];
  const proxy = scripted(replies, { onRecord: (record) => all.push(record), ...options });
  return { ...proxy, records: (count) => eventually(() => all.length >= count).then(() => all) };
}

export const linesOf = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
export const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Runs `llmend replay`. */
export const replay = (args, input) =>
  spawnSync(process.execPath, [cli, "replay", ...args], { input, encoding: "utf8", timeout: 30_000 });

/** What `llmend replay --json` says of each record. */
export function replayed(records) {
  const { stdout, stderr } = replay(["-", "--json"], linesOf(records));
  const verdicts = parseLines(stdout);
  assert.equal(verdicts.length, records.length, stderr);
  return verdicts;
}

export const workspaceIn = (link) => JSON.parse(inflateSync(Buffer.from(link.trim().split("#v1.")[1], "base64url")));

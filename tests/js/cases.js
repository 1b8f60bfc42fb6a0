// The labelled cases. tests/cases/README.md describes their fields.
import { readdirSync, readFileSync } from "node:fs";

/** Each case gains a `kind`, which is the name of its file. */
function load(group) {
  const folder = new URL(`../cases/${group}/`, import.meta.url);
  return readdirSync(folder).flatMap((file) =>
    readFileSync(new URL(file, folder), "utf8")
      .trim()
      .split("\n")
      .map((line) => ({ ...JSON.parse(line), kind: file.replace(".jsonl", "") })),
  );
}

export const repairCases = load("repair");
export const rescueCases = load("rescue");
export const allCases = [...repairCases, ...rescueCases];

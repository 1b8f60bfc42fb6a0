// The JSON Schema validator that Rust calls in `llmend/lite`, which has none built in. See `bindings/js/src/lent.rs`.
import type { Schema } from "#cfworker";
import { alignFormats } from "./formats.js";
import { type After, type Passes, type Prepared, type Read, Run } from "./run.js";
import { violationsOf } from "./violations.js";

alignFormats();

export function prepare(json: string): Prepared {
  const root = JSON.parse(json);
  const targets = Object.entries<Schema>(root.$defs ?? {}).map(([name, target]) => [`#/$defs/${name}`, target]);
  return { root, targets: Object.fromEntries(targets), tracksEvaluated: json.includes('"unevaluated') };
}

export function accepts(prepared: Prepared, id: number, read: Read, after: After, passes: Passes): boolean {
  return new Run(prepared, read, after, passes).accepts(id, prepared.root);
}

export function violations(
  prepared: Prepared,
  id: number,
  read: Read,
  after: After,
  passes: Passes,
  budget: number,
): string {
  return JSON.stringify(violationsOf(new Run(prepared, read, after, passes), id, prepared.root, budget));
}

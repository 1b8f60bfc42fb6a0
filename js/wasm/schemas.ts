// Sending a schema's text into Rust, and finding it there, takes as long as checking a small reply. A number does not.
import type { Core } from "./protocol.js";
import { encodeDefinition } from "./utf8.js";

const MAX_NUMBERED = 128;

interface Numbered {
  schemas: Map<string, number>;
  guides: Map<string, number>;
}

const byCore = new WeakMap<Core, Numbered>();

/** The number by which `core` knows a schema, which holds until the next call of this. */
export function schemaNumber(core: Core, json: string, isGuide: boolean): number {
  const numbered = byCore.get(core);
  return (isGuide ? numbered?.guides : numbered?.schemas)?.get(json) ?? newNumber(core, json, isGuide);
}

function newNumber(core: Core, json: string, isGuide: boolean): number {
  let numbered = byCore.get(core);
  if (!numbered || numbered.schemas.size + numbered.guides.size === MAX_NUMBERED) {
    numbered = { schemas: new Map(), guides: new Map() };
    byCore.set(core, numbered);
  }
  const number = numbered.schemas.size + numbered.guides.size;
  core.numberSchema(number, encodeDefinition(json), isGuide);
  (isGuide ? numbered.guides : numbered.schemas).set(json, number);
  return number;
}

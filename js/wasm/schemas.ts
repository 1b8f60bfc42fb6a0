// Gives each schema a number in Rust. Sending its text and looking that up takes as long as checking a small reply.
import type { Core } from "./protocol.js";
import { encodeDefinition } from "./utf8.js";

const MAX_NUMBERED = 128;

interface Numbered {
  schemas: Map<string, number>;
  guides: Map<string, number>;
}

const byCore = new WeakMap<Core, Numbered>();

/** Returns the number by which `core` knows a schema. The number is valid until the next call of this function. */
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

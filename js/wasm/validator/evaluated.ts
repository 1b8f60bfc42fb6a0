// The validator library notes which keys or indices were evaluated, for `unevaluatedProperties` and `unevaluatedItems`.
import type { Evaluated } from "#cfworker";

/** Dummies that discard what is written to them, for when the notes are not needed. */
const NO_INDICES = new Uint8Array();
const NO_KEYS: Evaluated = new Proxy({}, { set: () => true });

export function notesFor(value: unknown, areNeeded: boolean): Evaluated {
  if (Array.isArray(value)) return areNeeded ? new Uint8Array(value.length) : NO_INDICES;
  return areNeeded && typeof value === "object" ? Object.create(null) : NO_KEYS;
}

export function addNotes(notes: Evaluated, more: Evaluated): void {
  if (!(more instanceof Uint8Array)) Object.assign(notes, more);
  else for (let index = 0; index < more.length; index += 1) if (more[index]) (notes as Uint8Array)[index] = 1;
}

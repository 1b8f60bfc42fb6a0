// When a refinement returns a promise during `safeParse`, Zod drops the promise. If it then rejects, Node ends the
// process. So each refinement is wrapped during a parse, which is the only way to catch that promise.

import { member } from "../member.js";
import type { Traits } from "./early-refusal.js";
import { abandon, asyncSchemaError } from "./verdict.js";

/** Where a schema keeps a function through which the caller's code runs. */
export interface Callback {
  owner: object;
  key: string;
}

/** A lazy schema can build new nodes for ever. */
const MAX_NODES = 10_000;

/** The refinements and transforms of a Zod 3 or 4 schema, on both sides of its pipes. */
export function findCallbacks(schema: unknown): Callback[] {
  // Keyed by owner, because the copies that `describe()` makes share theirs.
  const callbacks = new Map<unknown, Callback>();
  const note = (owner: unknown, key: string) => {
    if (typeof member(owner, key) === "function") callbacks.set(owner, { owner: owner as object, key });
  };

  for (const node of nodesOf(schema)) {
    const def = definitionOf(node);
    note(member(def, "effect"), "refinement");
    note(member(def, "effect"), "transform");
    note(def, "transform");
    if (member(def, "check") === "custom") note(member(node, "_zod"), "check");
  }
  return [...callbacks.values()];
}

export function zodTraits(schema: unknown): Traits {
  const definitions = Array.from(nodesOf(schema), definitionOf);
  const has = (kind: RegExp) =>
    definitions.some((it) => kind.test(String(member(it, "typeName") ?? member(it, "type"))));
  if (definitions.length >= MAX_NODES || has(/^(Zod)?catch$/i)) return { runsCode: true, takesMisfits: true };
  return {
    // A default may be a function, and there is no way to tell without calling it.
    runsCode: has(/^(Zod)?(default|prefault)$/i) || findCallbacks(schema).length > 0,
    takesMisfits: definitions.some((it) => member(it, "coerce") === true),
  };
}

function nodesOf(schema: unknown): Set<unknown> {
  const nodes = new Set([schema]);
  for (const node of nodes) if (nodes.size < MAX_NODES) for (const child of childrenOf(node)) nodes.add(child);
  return nodes;
}

function definitionOf(node: unknown): unknown {
  return member(node, "_zod", "def") ?? member(node, "_def");
}

// The properties that hold child nodes. They are listed, because reading every property would run a default's getter.
const CHILDREN =
  "checks innerType schema type element items rest catchall keyType valueType options left right in out".split(" ");

function childrenOf(node: unknown): unknown[] {
  const def = definitionOf(node);
  const shape = member(def, "shape");
  const getter = member(def, "getter");
  return [
    ...CHILDREN.flatMap((key) => member(def, key)),
    ...Object.values((typeof shape === "function" ? shape() : shape) ?? {}),
    typeof getter === "function" ? (member(node, "_zod", "innerType") ?? getter()) : undefined,
  ].filter((child) => definitionOf(child) !== undefined);
}

/** Runs a sync parse, and ends it at the first callback that returns a promise. The schema is left as it was. */
export function watchForPromises<T>(callbacks: Callback[], parse: () => T): T {
  const originals = callbacks.map(({ owner, key }) => {
    const original = member(owner, key) as (...args: unknown[]) => unknown;
    Reflect.set(owner, key, (...args: unknown[]) => {
      const result = original.apply(owner, args);
      if (!(result instanceof Promise)) return result;
      abandon(result);
      // Thrown here, before Zod can chain another promise to this one.
      throw asyncSchemaError();
    });
    return original;
  });
  try {
    return parse();
  } finally {
    for (const [index, { owner, key }] of callbacks.entries()) Reflect.set(owner, key, originals[index]);
  }
}

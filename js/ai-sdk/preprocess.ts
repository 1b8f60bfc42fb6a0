// Finds the values that llmend has converted on their way into a Zod `preprocess` step. The JSON Schema that the SDK
// derives hides such steps. But from 4.2 on, Zod leaves its converter on that schema, and the converter can mark them.
import { isObject } from "../arguments.js";
import { member } from "../member.js";
import { isStandardSchema } from "../schema/standard.js";
import type { Path } from "../schema/verdict.js";

type Holder = Record<string, unknown>;

const STEP = "x-preprocess";
const CATCH = "x-catch";

/** A value that the repair has changed or dropped. `holder[key]` is its place in the repaired JSON. */
export interface Conversion {
  path: Path;
  holder: Holder;
  key: string | number;
  written: unknown;
  converted: unknown;
}

/** The JSON Schema with each step and `catch` marked. `undefined` if it has no step, or did not come from Zod 4.2 or later. */
export function markSteps(schema: unknown): unknown {
  if (!isStandardSchema(schema) || member(schema, "~standard", "vendor") !== "zod") return undefined;
  let hasStep = false;
  const override = ({ zodSchema, jsonSchema }: { zodSchema: unknown; jsonSchema: Holder }) => {
    const definition = member(zodSchema, "_zod", "def");
    if (member(definition, "type") === "catch") jsonSchema[CATCH] = true;
    if (member(definition, "in", "_zod", "def", "type") === "transform") jsonSchema[STEP] = hasStep = true;
  };
  const libraryOptions = { override, unrepresentable: "any" };
  const marked = schema["~standard"].jsonSchema?.input({ target: "draft-07", libraryOptions });
  return hasStep ? marked : undefined;
}

/** Where a value is, and the parts of the marked schema that apply to it. */
interface Place {
  path: Path;
  schemas: unknown[];
  isInsideStep: boolean;
}

/** The conversions of single values in `repaired` that a step of the `marked` schema would see. */
export function conversionsAtSteps(marked: unknown, written: unknown, repaired: unknown): Conversion[] {
  const found: Conversion[] = [];
  const visit = (before: unknown, after: unknown, outer: Place) => {
    if (!isContainer(after)) return;
    const isInsideStep = outer.isInsideStep || has(outer.schemas, STEP);
    for (const [key, written] of pairedMembers(before, after)) {
      const [converted, path] = [after[key], [...outer.path, key]];
      const schemas = applying(
        outer.schemas.map((schema) => schemaOf(key, schema)),
        marked,
      );
      // A step further out may only pass the value on, and `z.coerce` would then read "false" as true, and `null` as 0.
      const isSeen = has(schemas, STEP) || (isInsideStep && converted !== false && written !== null);
      if (isContainer(written)) visit(written, converted, { path, schemas, isInsideStep });
      // `catch` accepts any value, so running the schema would not show whether the step can read this one.
      else if (written === converted || mayHoldJson(written) || has(schemas, CATCH)) continue;
      else if (isSeen) found.push({ path, holder: after, key, written, converted });
      else visit([written], converted, { path, schemas, isInsideStep });
    }
  };
  visit(written, repaired, { path: [], schemas: applying([marked], marked), isInsideStep: false });
  return found;
}

const has = (schemas: unknown[], mark: string) => schemas.some((schema) => member(schema, mark));
const isContainer = (value: unknown): value is Holder => isObject(value) || Array.isArray(value);
/** The JSON in such a string may have needed repairs of its own, such as a renamed key, which must not be undone. */
const mayHoldJson = (value: unknown) => typeof value === "string" && /[[{]/.test(value);

/** Each written member, under the key that it has in `after`. A member that was removed is left out, unless it is null. */
function pairedMembers(before: unknown, after: Holder): [string | number, unknown][] {
  if (Array.isArray(before)) return Array.isArray(after) && after.length === before.length ? [...before.entries()] : [];
  if (!isObject(before) || Array.isArray(after)) return [];
  const letters = (key: string) => key.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const newKeys = new Map(
    Object.keys(after)
      .filter((key) => !Object.hasOwn(before, key))
      .map((key) => [letters(key), key]),
  );
  const members = Object.entries(before);
  const paired = members.flatMap(([name, value]): [string, unknown][] => {
    const key = Object.hasOwn(after, name) ? name : newKeys.get(letters(name));
    return key !== undefined || value === null ? [[key ?? name, value]] : [];
  });
  // The repair has removed a wrapper such as `{"result": …}`.
  return paired.length === 0 && members.length === 1 ? pairedMembers(members[0]?.[1], after) : paired;
}

function schemaOf(key: string | number, schema: unknown): unknown {
  if (typeof key === "string") return member(schema, "properties", key) ?? member(schema, "additionalProperties");
  const items = member(schema, "items");
  return Array.isArray(items) ? (items[key] ?? member(schema, "additionalItems")) : items;
}

/** `schemas`, with all their branches and the targets of their references. */
function applying(schemas: unknown[], root: unknown): unknown[] {
  const all = new Set(schemas.filter(isObject));
  // A set's loop also reaches what is added during it.
  for (const { $ref, anyOf, oneOf, allOf } of all) {
    const target = typeof $ref === "string" ? member(root, ...$ref.split("/").slice(1)) : undefined;
    for (const inner of [target, anyOf, oneOf, allOf].flat().filter(isObject)) all.add(inner);
  }
  return [...all];
}

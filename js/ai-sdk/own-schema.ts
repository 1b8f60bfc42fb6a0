// Checks how much of a repair a user's own schema makes unnecessary. What a `preprocess` step does with a key or a value
// is not in any JSON Schema, so the only way to know is to run the schema.
import { isObject } from "../arguments.js";
import { jsonOf } from "../guardrails/values.js";
import { member } from "../member.js";
import { isStandardSchema, type StandardSchema } from "../schema/standard.js";
import { formatPath } from "../schema/verdict.js";
import type { Fitting, OwnSchema } from "../wasm/protocol.js";
import { type Conversion, conversionsAtSteps, markSteps } from "./preprocess.js";

/** The most keys or places to test one by one, since each costs a run of the schema. */
const MAX_TESTS = 64;

type Key = [holder: Record<string, unknown>, name: string];

/** `undefined` means that the schema needs the whole repair. */
export async function askOwnSchema(schema: unknown, { written, fitted }: Fitting): Promise<OwnSchema | undefined> {
  // From 4.2 on, Zod leaves its validator on the JSON Schema. Other converters leave only the name of their draft.
  if (!isStandardSchema(schema)) return member(schema, "$schema") === undefined ? undefined : "unknown";
  const [asWritten, asFitted] = [JSON.parse(written), JSON.parse(fitted ?? "null")];
  const keys = missingKeys(asWritten, asFitted);
  // Dropping a `null` loses nothing, whereas `z.coerce.number()` would turn it into 0.
  const losesValue = keys.some(([holder, name]) => holder[name] !== null);
  if (losesValue && keys.length <= MAX_TESTS && (await uses(schema, asWritten, keys))) return "reads";

  const marked = fitted !== null && markSteps(schema);
  if (!marked) return undefined;
  const undone = await undoWhereAccepted(schema, asFitted, conversionsAtSteps(marked, asWritten, asFitted));
  const paths = undone.map(({ path }) => formatPath(path));
  return paths.length > 0 ? { readsPart: { json: JSON.stringify(asFitted), paths } } : undefined;
}

/** Puts written values back in `args`, and returns those that stay. A step that only trims, say, still needs the repair. */
async function undoWhereAccepted(schema: StandardSchema, args: unknown, all: Conversion[]): Promise<Conversion[]> {
  const undo = async (conversions: Conversion[]) => {
    for (const { holder, key, written } of conversions) holder[key] = written;
    if (await outputOf(schema, args)) return conversions;
    for (const { holder, key, converted } of conversions) holder[key] = converted;
    return [];
  };
  if (all.length === 0 || (await undo(all)).length > 0) return all;
  // The same key of all a list's items goes into the same step, so it is one place.
  const places = new Map<string, Conversion[]>();
  for (const conversion of all) {
    const place = JSON.stringify(conversion.path.filter((step) => typeof step === "string"));
    if (!places.get(place)?.push(conversion)) places.set(place, [conversion]);
  }
  const undone: Conversion[][] = [];
  for (const conversions of [...places.values()].slice(0, MAX_TESTS)) undone.push(await undo(conversions));
  return undone.flat();
}

/**
 * Whether the schema accepts `args` and really uses each of `keys`. A key that it strips is accepted but unused: removing
 * it leaves the output the same. If the output is random or is not JSON, there is no way to tell, and the answer is no.
 */
async function uses(schema: StandardSchema, args: unknown, keys: Key[]): Promise<boolean> {
  const json = (await outputOf(schema, args))?.json;
  if (json === undefined || json !== (await outputOf(schema, args))?.json) return false;
  for (const [holder, name] of keys) {
    const value = holder[name];
    holder[name] = undefined;
    const without = await outputOf(schema, args);
    holder[name] = value;
    if (without?.json === json) return false;
  }
  return true;
}

/** Runs the schema on a copy of `args`, since a step may modify its input. Returns `undefined` if it refuses them. */
async function outputOf(schema: StandardSchema, args: unknown): Promise<{ json?: string } | undefined> {
  try {
    const { value, issues } = await schema["~standard"].validate(JSON.parse(JSON.stringify(args)));
    return issues ? undefined : { json: jsonOf(value, true) };
  } catch {
    return undefined;
  }
}

/** The keys of `before`, at any depth, that `after` does not have. */
function missingKeys(before: unknown, after: unknown): Key[] {
  if (Array.isArray(before)) return before.flatMap((item, at) => missingKeys(item, member(after, `${at}`)));
  if (!isObject(before)) return [];
  return Object.entries(before).flatMap(([name, value]): Key[] => {
    const inner = missingKeys(value, member(after, name));
    return isObject(after) && Object.hasOwn(after, name) ? inner : [[before, name], ...inner];
  });
}

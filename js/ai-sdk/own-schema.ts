// Checks whether a tool's own schema already accepts arguments that llmend would repair. The JSON Schema that the SDK
// derives does not show `preprocess` or `coerce` steps, so the only way to know is to run the schema.
import { isObject } from "../arguments.js";
import { jsonOf } from "../guardrails/values.js";
import { member } from "../member.js";
import { isStandardSchema, type StandardSchema } from "../schema/standard.js";
import { formatPath, type Path } from "../schema/verdict.js";
import type { OwnSchema } from "../wasm/protocol.js";

/** The most changed keys to test, since each costs one or two runs of the schema. */
const MAX_KEYS = 64;

type Holder = Record<string, unknown>;

/** A key of the written arguments that the repair removes, or gives another value. */
interface Change {
  path: Path;
  key: string;
  /** The object that has the key. `after` is its counterpart in the repaired arguments. */
  before: Holder;
  after: unknown;
  /** Whether there is no further change inside this key's value. */
  isInnermost: boolean;
}

/** Finds how much of a repair the schema makes unnecessary. Both texts are JSON. `undefined` means none of it. */
export async function askOwnSchema(schema: unknown, written: string, repaired: string): Promise<OwnSchema | undefined> {
  // From 4.2 on, Zod leaves its validator on the JSON Schema. Other converters leave only the name of their draft.
  if (!isStandardSchema(schema)) return member(schema, "$schema") === undefined ? undefined : "unknown";
  const [asWritten, asRepaired] = [JSON.parse(written), JSON.parse(repaired)];
  const changes = changesIn(asWritten, asRepaired, []);
  if (changes.length > MAX_KEYS) return "unknown";

  // `z.coerce.boolean()` would read "false" as true, so keep a repair to `false` if the schema accepts it.
  const isMadeFalse = ({ after, key }: Change) => member(after, key) === false;
  const keys = changes.map(({ before, key }): [Holder, string] => [before, key]);
  const whole = changes.some(isMadeFalse) ? false : await uses(schema, asWritten, keys);
  if (whole !== false) return whole ? "reads" : "unknown";

  // Test each change separately: the schema may convert one value itself, and need the repair for another.
  const paths: string[] = [];
  for (const { path, key, before, after, isInnermost } of changes) {
    if (!isInnermost || !isObject(after) || !Object.hasOwn(after, key)) continue;
    const converted = after[key];
    if (converted === false && (await outputOf(schema, asRepaired))) continue;
    after[key] = before[key];
    const isUsed = await uses(schema, asRepaired, [[after, key]]);
    if (isUsed === undefined) return "unknown";
    if (isUsed) paths.push(formatPath(path));
    else after[key] = converted;
  }
  return paths.length > 0 ? { readsPart: { args: JSON.stringify(asRepaired), paths } } : undefined;
}

/**
 * Whether the schema accepts `args` and really uses each of `keys`. A key that it strips, or that `catch` replaces, is
 * accepted but unused: removing it leaves the output the same. `undefined` if the output is random or is not JSON.
 */
async function uses(schema: StandardSchema, args: unknown, keys: [Holder, string][]): Promise<boolean | undefined> {
  const output = await outputOf(schema, args);
  if (!output) return false;
  if (output.json === undefined || output.json !== (await outputOf(schema, args))?.json) return undefined;
  for (const [holder, key] of keys) {
    const value = holder[key];
    holder[key] = undefined;
    const without = await outputOf(schema, args);
    holder[key] = value;
    if (without?.json === output.json) return false;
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

function changesIn(before: unknown, after: unknown, path: Path): Change[] {
  if (Array.isArray(before)) {
    return before.flatMap((item, at) => changesIn(item, Array.isArray(after) ? after[at] : undefined, [...path, at]));
  }
  if (!isObject(before)) return [];
  return Object.entries(before).flatMap(([key, value]) => {
    if (jsonOf(value) === jsonOf(member(after, key)) && member(after, key) !== undefined) return [];
    const inner = changesIn(value, member(after, key), [...path, key]);
    return [{ path: [...path, key], key, before, after, isInnermost: inner.length === 0 }, ...inner];
  });
}

// What a tool's own schema makes of arguments that llmend would change. The JSON Schema that the SDK derives from it
// shows no `preprocess` or `coerce` step, so only running it can tell.
import { isObject } from "../arguments.js";
import { jsonOf } from "../guardrails/values.js";
import { member } from "../member.js";
import { isStandardSchema, type StandardSchema } from "../schema/standard.js";
import { formatPath, type Path } from "../schema/verdict.js";
import type { OwnSchema } from "../wasm/protocol.js";

/** Each key that is tried costs a run or two of the schema. */
const MAX_KEYS = 64;

type Holder = Record<string, unknown>;

/** A key of the written arguments that the repair removes, or gives another value. */
interface Change {
  path: Path;
  key: string;
  /** The object that has the key, and what stands in its place after the repair. */
  before: Holder;
  after: unknown;
  /** No key within its value is a change too. */
  isInnermost: boolean;
}

/** `written` and `repaired` are the arguments as JSON. `undefined` if all of the repair is needed. */
export async function askOwnSchema(schema: unknown, written: string, repaired: string): Promise<OwnSchema | undefined> {
  // From 4.2 on, Zod leaves its validator on the JSON Schema. Other converters leave only the name of their draft.
  if (!isStandardSchema(schema)) return member(schema, "$schema") === undefined ? undefined : "unknown";
  const [asWritten, asRepaired] = [JSON.parse(written), JSON.parse(repaired)];
  const changes = changesIn(asWritten, asRepaired, []);
  if (changes.length > MAX_KEYS) return "unknown";

  // `z.coerce.boolean()` reads "false" as true. So where a schema takes `false` itself, it gets that.
  const isMadeFalse = ({ after, key }: Change) => member(after, key) === false;
  const keys = changes.map(({ before, key }): [Holder, string] => [before, key]);
  const whole = changes.some(isMadeFalse) ? false : await uses(schema, asWritten, keys);
  if (whole !== false) return whole ? "reads" : "unknown";

  // One value may need its repair, while the schema has a step of its own for another.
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
 * Whether the schema accepts `args` and uses each of `keys` in them. It also accepts a key that it strips and a value that
 * `catch` replaces, but leaving those out changes nothing. `undefined` if its output has a random part or no JSON form.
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

/** `undefined` if the schema refuses `args`. It is given a copy, since a step may change its input. */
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

import { isPlainObject } from "../arguments.js";
import { member } from "../member.js";
import { isUnchanged, type Snapshot, snapshotOf } from "./snapshot.js";
import { formatPath } from "./verdict.js";

type Option = "schema" | "jsonSchema";

const EXPECTED: Record<Option, string> = {
  schema: "a Zod schema, a Standard Schema or a JSON Schema",
  jsonSchema: "a JSON Schema",
};

const ASSERTION = new RegExp(
  "^(type|enum|const|format|pattern|multipleOf|required|not|if|then|else|(all|any|one)Of|\\$(r|dynamicR|recursiveR)ef" +
    "|(min|max)(imum|Length|Items|Properties|Contains)|exclusiveM(in|ax)imum|dependen(cies|tRequired|tSchemas)" +
    "|items|contains|(prefix|additional|unevaluated|unique)Items" +
    "|properties|propertyNames|(pattern|additional|unevaluated)Properties)$",
);
const ANNOTATION =
  /^(\$.*|x-.*|id|title|description|default|examples?|deprecated|nullable|(read|write)Only|definitions|content[A-Z].*)$/;

/** Rust's nesting limit. Serialising a much deeper schema would also overflow the stack. */
const MAX_DEPTH = 512;

/** Caches each schema's text, with snapshots that show whether the schema has changed since. */
const checked = new WeakMap<object, { text: string; parts: Snapshot[] }>();

/** Returns a JSON Schema as text. The caller may edit a schema, but checking for that is quicker than serialising. */
export function jsonSchemaText(schema: unknown, option: Option): string {
  if (typeof schema !== "object" || schema === null) return checkedText(schema, option, []);
  const known = checked.get(schema);
  if (known?.parts.every(isUnchanged)) return known.text;
  const parts: Snapshot[] = [];
  const text = checkedText(schema, option, parts);
  checked.set(schema, { text, parts });
  return text;
}

/**
 * Serialises a JSON Schema, with TypeBox's bigints written exactly. It throws on anything that is not a JSON Schema,
 * since unknown keywords are ignored and every value would pass. It adds a snapshot of each object and list to `parts`.
 */
function checkedText(schema: unknown, option: Option, parts: Snapshot[]): string {
  const path: (string | number)[] = [];
  const ancestors = new Set<unknown>();

  function refuse(cause: string): never {
    const place = path.length > 0 ? `${option}.${formatPath(path)}` : "it";
    throw new TypeError(`\`${option}\` must be ${EXPECTED[option]}, but ${place} ${cause}`);
  }

  function writeMember(key: string | number, value: unknown): string | undefined {
    path.push(key);
    const text = write(value);
    path.pop();
    return text;
  }

  function write(value: unknown): string | undefined {
    if (typeof value === "bigint") return String(value);
    if (value === null || (typeof value !== "object" && typeof value !== "function")) return JSON.stringify(value);
    if (path.length > 0 && isValidator(value)) {
      refuse("is a validator inside a plain object; use the library's own object schema, such as z.object({ ... })");
    }
    if (path.length > MAX_DEPTH) throw new TypeError(`\`${option}\` is nested deeper than ${MAX_DEPTH} levels`);
    if (ancestors.has(value)) refuse("is cyclic; express recursion with $ref");
    if (!Array.isArray(value) && !isPlainObject(value)) {
      // These two keywords assert nothing, and TypeBox lets them hold dates and functions.
      if (path.includes("default") || path.includes("examples")) return JSON.stringify(value);
      refuse(`is ${describe(value)}`);
    }

    ancestors.add(value);
    const text = Array.isArray(value) ? writeArray(value) : writeObject(value);
    ancestors.delete(value);
    return text;
  }

  function writeArray(items: unknown[]): string {
    parts.push(snapshotOf(items));
    return `[${Array.from(items, (item, index) => writeMember(index, item) ?? "null").join(",")}]`;
  }

  function writeObject(object: object): string {
    parts.push(snapshotOf(object));
    const members: string[] = [];
    for (const [key, value] of Object.entries(object)) {
      const text = writeMember(key, value);
      if (text !== undefined) members.push(`${JSON.stringify(key)}:${text}`);
    }
    return `{${members.join(",")}}`;
  }

  if (typeof schema === "boolean") return String(schema);
  if (!isPlainObject(schema)) refuse(`is ${describe(schema)}`);
  ancestors.add(schema);
  const text = writeObject(schema);

  // Catch mistakes such as `{ name: "string" }`, or a whole tool definition passed instead of its parameters.
  const keys = Object.keys(schema);
  const stranger = keys.some((key) => ASSERTION.test(key)) ? undefined : keys.find((key) => !ANNOTATION.test(key));
  if (stranger !== undefined) refuse(`constrains nothing, and ${JSON.stringify(stranger)} is no JSON Schema keyword`);
  return text;
}

function isValidator(value: object): boolean {
  return (
    typeof (member(value, "~standard", "validate") ?? member(value, "safeParse")) === "function" && !isExport(value)
  );
}

/** What `z.toJSONSchema` returns is plain data that has a hidden `~standard`. */
function isExport(value: object): boolean {
  return isPlainObject(value) && Object.getOwnPropertyDescriptor(value, "~standard")?.enumerable === false;
}

function describe(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return "an array";
  if (typeof value !== "object") return `a ${typeof value}`;
  return `an instance of ${member(value, "constructor", "name") || "a class"}`;
}

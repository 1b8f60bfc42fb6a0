import { member } from "../member.js";
import { buildGuide, type Guide, type Keywords, type Visit } from "./guide-builder.js";
import { codePointsIn, STRIP, unchecked } from "./keywords.js";
import type { StandardSchema } from "./standard.js";

interface Node {
  readonly children: readonly Node[];
  readonly structure?: { undeclared?: string };
}

interface Selector {
  kind: string;
  where(node: Node): boolean;
}

interface ArkType extends StandardSchema, Node {
  select(selector: Selector): Node[];
  configure(meta: object, selector: Selector): ArkType;
}

/** What ArkType's converter writes. */
type Converted = boolean | ConvertedKeywords;

interface ConvertedKeywords extends Keywords {
  $ref?: string;
  $defs?: Record<string, Converted>;
  properties?: Record<string, Converted>;
  patternProperties?: Record<string, Converted>;
  additionalProperties?: Converted;
  prefixItems?: Converted[];
  items?: Converted;
  anyOf?: Converted[];
  oneOf?: Converted[];
  allOf?: Converted[];
  not?: object;
  minLength?: number;
}

export function isArkType(schema: unknown): schema is ArkType {
  return member(schema, "~standard", "vendor") === "arktype" && typeof member(schema, "configure") === "function";
}

export function arkTypeRunsCode(schema: ArkType): boolean {
  const hasDefault = (node: Node) => typeof member(node, "inner", "default") === "function";
  const all = () => true;
  const selectors = [
    { kind: "morph", where: all },
    { kind: "predicate", where: all },
    { kind: "optional", where: hasDefault },
  ];
  return selectors.some((selector) => schema.select(selector).length > 0);
}

export function arkTypeGuide(schema: ArkType): string {
  const root = convert(schema);
  const definitions = new Map(Object.entries(typeof root === "object" ? (root.$defs ?? {}) : {}));
  return buildGuide<Converted>(root, (node, visit) => {
    if (typeof node === "boolean") return node;
    if (node.$ref === undefined) return describe(node, visit);
    return visit(definitions.get(decodeURIComponent(node.$ref.replace("#/$defs/", ""))) ?? true);
  });
}

/** Stand-ins for what JSON Schema cannot express. Each accepts at least what the type does. */
const fallback = {
  date: () => ({ type: "Date" }),
  domain: ({ domain }: { domain: string }) => (domain === "bigint" ? { type: "bigint" } : {}),
  unit({ unit }: { unit: unknown }) {
    if (unit instanceof Date) return { type: "Date" };
    return typeof unit === "bigint" ? { type: "bigint" } : {};
  },
  // A tuple with items after its variadic part, such as `["...", "number[]", "boolean"]`.
  arrayPostfix: ({ base, elements }: { base: ConvertedKeywords; elements: Converted[] }) => ({
    ...base,
    items: { anyOf: [base.items, ...elements] },
  }),
  // An index signature whose keys no pattern describes.
  indexKey: ({ base }: { base: ConvertedKeywords }) => ({ ...base, additionalProperties: true }),
  default: ({ base }: { base?: ConvertedKeywords }) => base,
};

function convert(schema: ArkType): Converted {
  try {
    const marked = markStripping(schema);
    // Without `useRefs`, a shared type is written out at every use.
    const libraryOptions = { fallback, useRefs: true };
    return (marked["~standard"].jsonSchema?.input({ target: "draft-2020-12", libraryOptions }) ?? true) as Converted;
  } catch {
    // The validator still checks the value.
    return true;
  }
}

const STRIPPING: Selector = { kind: "intersection", where: (node) => node.structure?.undeclared === "delete" };

/** `configure` copies a shared type for each use. Above this many copies, stripping objects are left unmarked. */
const MAX_COPIED_NODES = 50_000;

/** Marks the objects that drop unknown keys. The converter omits `"+": "delete"`, but it keeps `x-` metadata. */
function markStripping(schema: ArkType): ArkType {
  if (schema.select(STRIPPING).length === 0 || expandedSize(schema, new Map()) > MAX_COPIED_NODES) return schema;
  return schema.configure({ [STRIP]: true }, STRIPPING);
}

function expandedSize(node: Node, sizes: Map<Node, number>): number {
  const size = sizes.get(node) ?? node.children.reduce((sum, child) => sum + expandedSize(child, sizes), 1);
  sizes.set(node, size);
  return size;
}

const LIMITS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems", "maxLength"];
const COPIED = ["type", "const", "enum", "required", ...LIMITS];

/** Keeps the keywords that guide repair, in the form that the other libraries' guides have. */
function describe(node: ConvertedKeywords, visit: Visit<Converted>): Guide {
  if (node.not && Object.keys(node.not).length === 0) return false;
  // ArkType's `object` is TypeScript's, so it takes arrays too.
  const isAnyObject = node.properties && Object.keys(node.properties).length === 0;
  if (isAnyObject && node.additionalProperties === undefined && !node[STRIP]) return { type: ["object", "array"] };

  const one = (child?: Converted) => (child === undefined ? undefined : visit(child));
  const list = (children?: Converted[]) => children?.map(one);
  const keyed = (children?: Record<string, Converted>) =>
    children && Object.fromEntries(Object.entries(children).map(([key, child]) => [key, visit(child)]));

  const guide: Keywords = {
    ...Object.fromEntries(COPIED.map((keyword) => [keyword, node[keyword]])),
    minLength: node.minLength && codePointsIn(node.minLength),
    // A pattern that comes with a format is ArkType's implementation of it, and not the user's.
    pattern: node.format ? undefined : node.pattern,
    // ArkType's date-time may also be a date alone.
    ...unchecked({
      format: node.format === "date-time" ? "ISO 8601" : node.format,
      minLength: node.minLength,
      multipleOf: node.multipleOf,
    }),
    properties: keyed(node.properties),
    patternProperties: keyed(node.patternProperties),
    additionalProperties: one(node.additionalProperties),
    [STRIP]: node.additionalProperties === undefined ? node[STRIP] : undefined,
    prefixItems: list(node.prefixItems),
    items: one(node.items),
    anyOf: list(node.anyOf ?? node.oneOf),
    allOf: list(node.allOf),
  };
  return Object.values(guide).every((value) => value === undefined) || guide;
}

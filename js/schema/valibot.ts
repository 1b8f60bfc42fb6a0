import { member } from "../member.js";
import { buildGuide, type DescriptionOf, type Guide, mayBeAbsent, type Visit } from "./guide-builder.js";
import {
  arrayOf,
  BEHIND,
  type Check,
  type Field,
  literals,
  mergeKeys,
  nullable,
  numberOf,
  objectOf,
  recordOf,
  stringOf,
  tupleOf,
} from "./keywords.js";
import { abandon, isThenable } from "./verdict.js";

/** A piped schema is a copy of the pipe's first schema, with the whole pipe attached. */
type Node = { kind: "schema"; pipe?: [Node, ...PipeItem[]] } & (
  | { type: "string" | "number" | "boolean" | "null" | "bigint" | "date" | "never" | "undefined" | "void" }
  | { type: "any" | "unknown" }
  | { type: "literal"; literal: unknown }
  | { type: "picklist" | "enum"; options: unknown[] }
  | { type: "array"; item: Node }
  | { type: "tuple" | "loose_tuple" | "strict_tuple"; items: Node[] }
  | { type: "tuple_with_rest"; items: Node[]; rest: Node }
  | { type: "object" | "loose_object" | "strict_object"; entries: Record<string, Node> }
  | { type: "object_with_rest"; entries: Record<string, Node>; rest: Node }
  | { type: "record"; key: Node; value: Node }
  | { type: "union" | "variant" | "intersect"; options: Node[] }
  | { type: "nullable" | "nullish" | "optional" | "exact_optional" | "undefinedable"; wrapped: Node }
  | { type: "non_nullable" | "non_nullish" | "non_optional"; wrapped: Node }
  | { type: "lazy"; getter(): unknown }
);

interface PipeItem {
  kind: string;
  type: string;
  requirement?: unknown;
}

export function isValibot(schema: unknown): schema is Node {
  return member(schema, "~standard", "vendor") === "valibot" && member(schema, "kind") === "schema";
}

export function valibotGuide(schema: Node, descriptionOf?: DescriptionOf): string {
  return buildGuide(schema, describe, descriptionOf);
}

function describe(node: Node, visit: Visit<Node>): Guide {
  switch (node.type) {
    case "string":
      return stringOf(checksOf(node));
    case "number":
      return numberOf(checksOf(node));
    case "boolean":
    case "null":
    case "bigint":
      return { type: node.type };
    case "date":
      return { type: "Date" };
    case "never":
    case "undefined":
    case "void":
      return false;
    case "literal":
      return literals([node.literal]);
    case "picklist":
    case "enum":
      return literals(node.options);
    case "array":
      return arrayOf(visit(node.item), checksOf(node));
    case "tuple":
      return tupleOf(itemsOf(node.items, visit), "strip");
    case "loose_tuple":
    case "strict_tuple":
      return tupleOf(itemsOf(node.items, visit), node.type === "loose_tuple");
    case "tuple_with_rest":
      return tupleOf(itemsOf(node.items, visit), visit(node.rest));
    case "object":
      return objectOf(fieldsOf(node.entries, visit), "strip");
    case "loose_object":
    case "strict_object":
      return objectOf(fieldsOf(node.entries, visit), node.type === "loose_object");
    case "object_with_rest":
      return objectOf(fieldsOf(node.entries, visit), visit(node.rest));
    case "record":
      return recordOf(listedKeys(node.key), () => ({ guide: visit(node.value), required: false }));
    case "union":
    case "variant":
      return node.options.length > 0 && { anyOf: node.options.map((option) => visit(option)) };
    case "intersect":
      return node.options.length > 0 && { allOf: node.options.map((option) => visit(option)) };
    case "nullable":
    case "nullish":
      return nullable(visit(node.wrapped));
    case "any":
    case "unknown": {
      // As with Zod's preprocess, the steps take any value, and a later schema gets their result.
      const [first, ...later] = node.pipe ?? [];
      const behind = (later as unknown[]).findLast(isValibot);
      return behind ? { [BEHIND]: visit(behind) } : first ? visit(first) : true;
    }
    default: {
      const inner = unwrap(node);
      return inner ? visit(inner) : true;
    }
  }
}

function unwrap(node: Node): Node | undefined {
  if (node.type !== "lazy") return "wrapped" in node ? node.wrapped : undefined;
  // A getter that takes the input may choose another schema for each value.
  if (node.getter.length > 0) return undefined;
  const inner = node.getter();
  if (isThenable(inner)) abandon(inner);
  return isValibot(inner) ? inner : undefined;
}

/** Only the outermost schema decides whether a key may be missing. */
function isOptional(node: Node): boolean {
  return node.type === "optional" || node.type === "exact_optional" || node.type === "nullish" || "fallback" in node;
}

function fieldsOf(entries: Record<string, Node>, visit: Visit<Node>): [string, Field][] {
  return Object.entries(entries).map(([key, node]) => [key, { guide: visit(node), required: !isOptional(node) }]);
}

function itemsOf(items: Node[], visit: Visit<Node>): Field[] {
  return items.map((item) => ({ guide: visit(item), required: !mayBeAbsent(item, absenceStep) }));
}

const NEEDS_A_VALUE =
  /^(string|number|boolean|null|bigint|date|literal|picklist|enum|array|record|variant)$|object|tuple/;

/** A tuple, unlike an object, hands `undefined` to the schema of a missing item. */
function absenceStep(node: Node): boolean | Node[] {
  if (isOptional(node) || node.type === "undefinedable") return true;
  if (node.type === "union" || node.type === "intersect") return node.options;
  const inner = unwrap(node);
  return inner ? [inner] : !NEEDS_A_VALUE.test(node.type);
}

function listedKeys(node: Node): unknown[] | undefined {
  if (node.type === "literal") return [node.literal];
  if (node.type === "picklist" || node.type === "enum") return node.options;
  return node.type === "union" ? mergeKeys(node.options.map(listedKeys)) : undefined;
}

function checksOf({ pipe }: Node): (Check | undefined)[] {
  if (!pipe) return [];
  const [first, ...rest] = pipe;
  return [...checksOf(first), ...rest.map(toCheck)];
}

const LIMITS = new Map<string, Extract<Check, { limit: unknown }>["kind"]>([
  ["min_value", "minimum"],
  ["max_value", "maximum"],
  ["gt_value", "exclusiveMinimum"],
  ["lt_value", "exclusiveMaximum"],
  ["min_length", "minLength"],
  ["max_length", "maxLength"],
  ["length", "length"],
]);

/** Valibot files these under transformations, although they change only the TypeScript type. */
const TYPE_ONLY = new Set(["brand", "flavor", "readonly"]);

function toCheck({ kind, type, requirement }: PipeItem): Check | undefined {
  if (kind === "metadata" || TYPE_ONLY.has(type)) return undefined;
  if (kind !== "validation") return { kind: "transform" };
  if (type === "integer" || type === "safe_integer") return { kind: "integer" };
  if (type === "non_empty") return { kind: "minLength", limit: 1 };
  if (type === "regex") return { kind: "pattern", regex: requirement };
  const limitKind = LIMITS.get(type);
  return limitKind && { kind: limitKind, limit: requirement };
}

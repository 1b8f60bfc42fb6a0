import { member } from "../member.js";
import type { Traits } from "./early-refusal.js";
import type { Form } from "./form.js";
import { type Check, formatCheck } from "./keywords.js";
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

/** The members in which a schema or an action keeps a function of the caller's. */
const CALLBACKS = ["check", "operation", "getter", "default", "fallback"];
/** Actions that run the user's function, but hide it or store it where built-in actions store their own. */
const CALLING_ACTIONS = /check|^raw_|_item$|^guard$/;

export function valibotTraits(schema: Node): Traits {
  const parts = new Set<object>([schema]);
  const traits = { runsCode: false, takesMisfits: false };
  for (const part of parts) {
    const isCalling = typeof member(part, "kind") === "string" && CALLING_ACTIONS.test(String(member(part, "type")));
    traits.runsCode ||= isCalling || CALLBACKS.some((key) => typeof member(part, key) === "function");
    // A lazy schema's contents are not visible here, so assume that they have a fallback.
    traits.takesMisfits ||= isValibot(part) && ("fallback" in part || part.type === "lazy");
    for (const inner of Object.values(part)) if (typeof inner === "object" && inner) parts.add(inner);
  }
  return traits;
}

export function valibotForm(node: Node): Form<Node> {
  // A tuple passes `undefined` to a missing item's schema, so more can be left out of it than out of an object.
  return { ...formOf(node), absence: isOptional(node) || node.type === "undefinedable" || undefined };
}

function formOf(node: Node): Form<Node> {
  switch (node.type) {
    case "string":
    case "number":
      return { kind: node.type, checks: checksOf(node) };
    case "boolean":
    case "null":
    case "bigint":
    case "date":
      return { kind: "scalar", guide: { type: node.type === "date" ? "Date" : node.type } };
    case "never":
    case "undefined":
    case "void":
      return { kind: "values", values: [undefined] };
    case "literal":
      return { kind: "values", values: [node.literal] };
    case "picklist":
    case "enum":
      return { kind: "values", values: node.options };
    case "array":
      return { kind: "array", item: node.item, checks: checksOf(node) };
    case "tuple":
    case "loose_tuple":
    case "strict_tuple":
    case "tuple_with_rest":
      return { kind: "tuple", items: node.items, rest: restOf(node) };
    case "object":
    case "loose_object":
    case "strict_object":
    case "object_with_rest":
      return { kind: "object", shape: node.entries, rest: restOf(node), isOptional };
    case "record":
      return { kind: "record", key: node.key, value: node.value };
    case "union":
    case "variant":
    case "intersect":
      return { kind: node.type === "intersect" ? "intersection" : "union", options: node.options };
    case "nullable":
    case "nullish":
      return { kind: "nullable", inner: node.wrapped };
    case "any":
    case "unknown": {
      // As with Zod's preprocess, the steps take any value, and a later schema gets their result.
      const [first, ...later] = node.pipe ?? [];
      const behind = (later as unknown[]).findLast(isValibot);
      if (behind) return { kind: "preprocess", inner: behind };
      return first ? { kind: "wrapper", inner: first } : { kind: "any" };
    }
    default: {
      const inner = unwrap(node);
      return inner ? { kind: "wrapper", inner } : { kind: "any" };
    }
  }
}

function restOf(node: Node): Node | boolean | "strip" {
  if ("rest" in node) return node.rest;
  return node.type === "tuple" || node.type === "object" ? "strip" : node.type.startsWith("loose");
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
  ["multiple_of", "multipleOf"],
  ["min_length", "minLength"],
  ["max_length", "maxLength"],
  ["length", "length"],
]);

/** Valibot files these under transformations, although they change only the TypeScript type. */
const TYPE_ONLY = new Set(["brand", "flavor", "readonly"]);

function toCheck({ kind, type, requirement }: PipeItem): Check | undefined {
  if (kind === "metadata" || TYPE_ONLY.has(type)) return undefined;
  if (kind !== "validation") return { kind: "transform", keepsFormat: /^(trim|to_(lower|upper)_case)/.test(type) };
  if (type === "integer" || type === "safe_integer") return { kind: "integer" };
  if (type === "non_empty") return { kind: "minLength", limit: 1 };
  if (type === "regex") return { kind: "pattern", regex: requirement };
  const limitKind = LIMITS.get(type);
  return limitKind ? { kind: limitKind, limit: requirement } : formatCheck(type);
}

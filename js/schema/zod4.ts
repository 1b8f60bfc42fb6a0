import { member } from "../member.js";
import { buildGuide, type DescriptionOf, type Guide, mayBeAbsent, type Visit } from "./guide-builder.js";
import {
  arrayOf,
  BEHIND,
  type Check,
  dateOf,
  enumValues,
  type Field,
  keyedFields,
  literals,
  mergeKeys,
  nullable,
  numberOf,
  objectOf,
  recordOf,
  stringOf,
  tupleOf,
} from "./keywords.js";

interface Node {
  readonly _zod: { readonly def: Def; readonly values?: ReadonlySet<unknown>; readonly innerType?: Node };
}

type Def =
  | ({ type: "string" | "number" } & Checked)
  | ({ type: "array"; element: Node } & Checked)
  | { type: "boolean" | "null" | "bigint" | "never" | "undefined" | "void" | "template_literal" | "lazy" }
  | { type: "date"; coerce?: boolean }
  | { type: "any" | "unknown" | "transform" }
  | { type: "literal"; values: unknown[] }
  | { type: "enum"; entries: Record<string, unknown> }
  | { type: "tuple"; items: Node[]; rest: Node | null }
  | { type: "union"; options: Node[] }
  | { type: "intersection"; left: Node; right: Node }
  | { type: "optional" | "nonoptional" | "nullable" | "default" | "prefault" | "catch" | "readonly"; innerType: Node }
  | { type: "pipe"; in: Node; out: Node }
  | ObjectDef
  | RecordDef;

type ObjectDef = { type: "object"; shape: Record<string, Node>; catchall?: Node };
type RecordDef = { type: "record"; keyType: Node; valueType: Node; mode?: string; partial?: boolean };

/** A schema such as `z.int()` is itself the first of its checks. */
interface Checked extends CheckDef {
  checks?: { _zod: { def: CheckDef } }[];
}

interface CheckDef {
  check?: string;
  format?: string;
  pattern?: RegExp;
  value?: unknown;
  inclusive?: boolean;
  minimum?: number;
  maximum?: number;
  length?: number;
  fn?: unknown;
}

export function isZod4(schema: unknown): schema is Node {
  return typeof member(schema, "_zod", "def", "type") === "string";
}

export function zod4Guide(schema: Node, descriptionOf?: DescriptionOf): string {
  return buildGuide(schema, describe, descriptionOf);
}

function describe(node: Node, visit: Visit<Node>): Guide {
  const { def } = node._zod;
  switch (def.type) {
    case "string":
      return stringOf(checksOf(def));
    case "template_literal":
      return { type: "string" };
    case "number":
      return numberOf(checksOf(def));
    case "boolean":
    case "null":
    case "bigint":
      return { type: def.type };
    case "date":
      return dateOf(def.coerce);
    case "never":
    case "undefined":
    case "void":
      return false;
    case "literal":
    case "enum":
      return literals(listedValues(node) ?? []);
    case "array":
      return arrayOf(visit(def.element), checksOf(def));
    case "tuple":
      return tupleOf(
        def.items.map((item) => fieldOf(item, visit)),
        def.rest ? visit(def.rest) : false,
      );
    case "object":
      return objectOf(fieldsOf(def, visit), def.catchall ? visit(def.catchall) : "strip");
    case "record":
      if (def.mode === "loose") return objectOf(listedFields(def, visit), true);
      return recordOf(listedValues(def.keyType), () => entryOf(def, visit));
    case "union":
      return def.options.length > 0 && { anyOf: def.options.map((option) => visit(option)) };
    case "intersection":
      return { allOf: [visit(def.left, describeMember), visit(def.right, describeMember)] };
    case "nullable":
      return nullable(visit(def.innerType));
    default: {
      if (def.type === "pipe" && isPreprocess(def)) return { [BEHIND]: visit(def.out) };
      const inner = unwrap(node);
      return inner ? visit(inner) : true;
    }
  }
}

/** Its first step takes any value, and it ends in a schema. A transform at the end only follows what is before it. */
function isPreprocess(pipe: { in: Node; out: Node }): boolean {
  let first = pipe.in._zod.def;
  while (first.type === "pipe") first = first.in._zod.def;
  return /^(any|unknown|transform)$/.test(first.type) && pipe.out._zod.def.type !== "transform";
}

/** In an intersection, Zod forgives a key that only one side rejects, so no side may forbid other keys. */
function describeMember(node: Node, visit: Visit<Node>): Guide {
  const { def } = node._zod;
  if (def.type === "object" && def.catchall?._zod.def.type === "never") return objectOf(fieldsOf(def, visit), "strip");
  if (def.type === "record" && !takesEveryKey(def.keyType)) return objectOf(listedFields(def, visit), true);
  const passesInputOn = def.type === "union" || unwrap(node) !== undefined;
  return describe(node, passesInputOn ? (inner) => visit(inner, describeMember) : visit);
}

function takesEveryKey({ _zod: { def } }: Node): boolean {
  return def.type === "string" && !def.check && !def.checks?.length;
}

function fieldOf(node: Node, visit: Visit<Node>): Field {
  return { guide: visit(node), required: !mayBeAbsent(node, absenceStep) };
}

function fieldsOf({ shape }: ObjectDef, visit: Visit<Node>): [string, Field][] {
  return Object.entries(shape).map(([key, node]) => [key, fieldOf(node, visit)]);
}

function entryOf({ keyType, valueType, partial }: RecordDef, visit: Visit<Node>): Field {
  // Early releases make a record partial by hiding the values of its key.
  const isExhaustive = keyType._zod.values !== undefined && !partial;
  return isExhaustive ? fieldOf(valueType, visit) : { guide: visit(valueType), required: false };
}

function listedFields(def: RecordDef, visit: Visit<Node>): [string, Field][] {
  return keyedFields(listedValues(def.keyType) ?? [], () => entryOf(def, visit));
}

/** The schema that a wrapper hands its input to, unchanged. That of a preprocess is a transform, which takes anything. */
function unwrap({ _zod: internals }: Node): Node | undefined {
  const { def } = internals;
  switch (def.type) {
    case "optional":
    case "nonoptional":
    case "nullable":
    case "default":
    case "prefault":
    case "catch":
    case "readonly":
      return def.innerType;
    case "pipe":
      return def.in;
    case "lazy":
      return internals.innerType;
    default:
      return undefined;
  }
}

const NEEDS_A_VALUE =
  /^(string|template_literal|number|boolean|null|bigint|date|never|enum|array|tuple|object|record)$/;

// Zod's own `optin` will not do: early releases leave it unset on schemas that do accept a missing key.
function absenceStep(node: Node): boolean | Node[] {
  const { def } = node._zod;
  switch (def.type) {
    case "optional":
    case "default":
    case "prefault":
    case "catch":
      return true;
    case "nonoptional": {
      // It cancels an `optional`, but a default beneath may still supply the value.
      const inner = def.innerType._zod.def;
      return [inner.type === "optional" ? inner.innerType : def.innerType];
    }
    case "literal":
      return def.values.includes(undefined);
    case "union":
      return def.options;
    case "intersection":
      return [def.left, def.right];
    default: {
      const inner = unwrap(node);
      return inner ? [inner] : !NEEDS_A_VALUE.test(def.type);
    }
  }
}

function listedValues({ _zod: { def } }: Node): unknown[] | undefined {
  switch (def.type) {
    case "literal":
      return def.values;
    case "enum":
      return enumValues(def.entries);
    case "never":
      return [];
    case "union":
      return mergeKeys(def.options.map(listedValues));
    default:
      return undefined;
  }
}

function checksOf(def: Checked): (Check | undefined)[] {
  return [def, ...(def.checks ?? []).map((check) => check._zod.def)].map(toCheck);
}

function toCheck(def: CheckDef): Check | undefined {
  switch (def.check) {
    case "greater_than":
      return { kind: def.inclusive ? "minimum" : "exclusiveMinimum", limit: def.value };
    case "less_than":
      return { kind: def.inclusive ? "maximum" : "exclusiveMaximum", limit: def.value };
    case "number_format":
      return def.format?.includes("int") ? { kind: "integer" } : undefined;
    case "min_length":
      return { kind: "minLength", limit: def.minimum };
    case "max_length":
      return { kind: "maxLength", limit: def.maximum };
    case "length_equals":
      return { kind: "length", limit: def.length };
    case "string_format":
      // The URL check also trims.
      if (def.format === "url") return { kind: "transform" };
      return def.format === "regex" ? { kind: "pattern", regex: def.pattern } : undefined;
    case "custom":
      // `refine` only sees the value, but `check` and `superRefine` can replace it.
      return def.fn ? undefined : { kind: "transform" };
    case "overwrite":
      return { kind: "transform" };
    default:
      return undefined;
  }
}

import { member } from "../member.js";
import type { Form, OtherKeys } from "./form.js";
import type { TimeOptions } from "./formats.js";
import { type Check, dateOf, enumValues, formatCheck } from "./keywords.js";

interface Node {
  readonly _zod: {
    readonly def: Def;
    readonly values?: ReadonlySet<unknown>;
    readonly innerType?: Node;
    readonly pattern?: RegExp;
  };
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
  | { type: "union"; options: Node[]; inclusive?: boolean; discriminator?: string }
  | { type: "intersection"; left: Node; right: Node }
  | { type: "optional" | "nonoptional" | "nullable" | "default" | "prefault" | "catch" | "readonly"; innerType: Node }
  | { type: "pipe"; in: Node; out: Node }
  | { type: "object"; shape: Record<string, Node>; catchall?: Node }
  | { type: "record"; keyType: Node; valueType: Node; mode?: string; partial?: boolean };

/** A schema such as `z.int()` is itself the first of its checks. */
interface Checked extends CheckDef {
  checks?: { _zod: { def: CheckDef } }[];
}

interface CheckDef extends TimeOptions {
  check?: string;
  format?: string;
  version?: string;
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

export function zod4Form({ _zod }: Node): Form<Node> {
  const { def, innerType } = _zod;
  switch (def.type) {
    case "string":
    case "number":
      return { kind: def.type, checks: checksOf(def) };
    case "template_literal":
      return { kind: "string", checks: [{ kind: "pattern", regex: _zod.pattern }] };
    case "boolean":
    case "null":
    case "bigint":
      return { kind: "scalar", guide: { type: def.type } };
    case "date":
      return { kind: "scalar", guide: dateOf(def.coerce) };
    case "never":
      return { kind: "values", values: [] };
    case "undefined":
    case "void":
      return { kind: "values", values: [undefined] };
    case "literal":
      return { kind: "values", values: def.values };
    case "enum":
      return { kind: "values", values: enumValues(def.entries) };
    case "array":
      return { kind: "array", item: def.element, checks: checksOf(def) };
    case "tuple":
      return { kind: "tuple", items: def.items, rest: def.rest ?? false };
    case "object":
      return { kind: "object", shape: def.shape, rest: def.catchall ?? "strip" };
    case "record": {
      // Early releases make a record partial by hiding the values of its key.
      const [key, values] = [def.keyType, def.partial ? undefined : def.keyType._zod.values];
      return {
        kind: "record",
        key,
        value: def.valueType,
        neededKeys: values && [...values],
        otherKeys: def.mode === "loose" ? otherKeysOf(key) : undefined,
      };
    }
    case "union": {
      const isXor = def.inclusive === false && def.discriminator === undefined;
      return { kind: "union", options: def.options, formOfInner: isXor ? formInXor : undefined };
    }
    case "intersection":
      return { kind: "intersection", options: [def.left, def.right], formOfInner: formInIntersection };
    case "nullable":
      return { kind: "nullable", inner: def.innerType };
    // Zod's own `optin` flag is not reliable: early releases leave it unset on schemas that accept a missing key.
    case "optional":
    case "default":
    case "prefault":
    case "catch":
      return { kind: "wrapper", inner: def.innerType, absence: true };
    case "nonoptional": {
      // `nonoptional` cancels an `optional`, but a default inside that may still supply the value.
      const [inner, beneath] = [def.innerType, def.innerType._zod.def];
      return { kind: "wrapper", inner, absence: [beneath.type === "optional" ? beneath.innerType : inner] };
    }
    case "readonly":
      return { kind: "wrapper", inner: def.innerType };
    case "pipe":
      return isPreprocess(def) ? { kind: "preprocess", inner: def.out } : { kind: "wrapper", inner: def.in };
    default:
      return def.type === "lazy" && innerType ? { kind: "wrapper", inner: innerType } : { kind: "any" };
  }
}

/** Whether a pipe starts with a step that takes any value, and ends in a schema rather than a transform. */
function isPreprocess(pipe: { in: Node; out: Node }): boolean {
  let first = pipe.in._zod.def;
  while (first.type === "pipe") first = first.in._zod.def;
  return /^(any|unknown|transform)$/.test(first.type) && pipe.out._zod.def.type !== "transform";
}

/** In an intersection, Zod forgives a key that only one side rejects, so no side may forbid other keys. */
function formInIntersection(node: Node): Form<Node> {
  const form = zod4Form(node);
  const isStrict = form.kind === "object" && member(form.rest, "_zod", "def", "type") === "never";
  if (isStrict) return { ...form, rest: "strip" };
  if (form.kind === "record") return { ...form, otherKeys: otherKeysOf(form.key) };
  return form.kind === "union" || "inner" in form ? { ...form, formOfInner: formInIntersection } : form;
}

/** In an `xor`, options must not strip unknown keys, or repair would pick one option by dropping the other's keys. */
function formInXor(node: Node): Form<Node> {
  const form = zod4Form(node);
  if (form.kind === "object" && form.rest === "strip") return { ...form, rest: false };
  return "inner" in form ? { ...form, formOfInner: formInXor } : form;
}

/** The string formats that accept everything that their pattern matches. */
const PATTERN_FORMATS = /^(regex|starts_with|ends_with|includes|lowercase|uppercase|uuid|guid|email|date)$/;

/** Describes the keys that fail the key schema. Returns `undefined` if it accepts every string. */
function otherKeysOf({ _zod }: Node): OtherKeys | undefined {
  const { def } = _zod;
  if (def.type === "template_literal") return { own: _zod.pattern };
  if (def.type !== "string" && def.type !== "number") return {};
  const [check, ...more] = checkDefsOf(def).filter((it) => it.check !== undefined);
  if (!check) return def.type === "number" ? { own: /^-?\d+(\.\d+)?$/ } : undefined;
  if (more.length > 0) return {};
  if (check.check === "min_length") return { own: new RegExp(`^[\\s\\S]{${check.minimum}}`) };
  return PATTERN_FORMATS.test(check.format ?? "") ? { own: check.pattern } : {};
}

function checkDefsOf(def: Checked): CheckDef[] {
  return [def, ...(def.checks ?? []).map((check) => check._zod.def)];
}

function checksOf(def: Checked): (Check | undefined)[] {
  return checkDefsOf(def).flatMap(toChecks);
}

function toChecks(def: CheckDef): (Check | undefined)[] {
  // The URL check also trims.
  return def.format === "url" ? [toCheck(def), { kind: "transform" }] : [toCheck(def)];
}

function toCheck(def: CheckDef): Check | undefined {
  switch (def.check) {
    case "greater_than":
      return { kind: def.inclusive ? "minimum" : "exclusiveMinimum", limit: def.value };
    case "less_than":
      return { kind: def.inclusive ? "maximum" : "exclusiveMaximum", limit: def.value };
    case "multiple_of":
      return { kind: "multipleOf", limit: def.value };
    case "number_format":
      return def.format?.includes("int") ? { kind: "integer" } : undefined;
    case "min_length":
      return { kind: "minLength", limit: def.minimum };
    case "max_length":
      return { kind: "maxLength", limit: def.maximum };
    case "length_equals":
      return { kind: "length", limit: def.length };
    case "string_format":
      if (def.format === "uuid" && def.version) return { kind: "format", name: `UUID ${def.version}` };
      return def.format === "regex" ? { kind: "pattern", regex: def.pattern } : formatCheck(def.format, def);
    case "custom":
      // `refine` only sees the value, but `check` and `superRefine` can replace it.
      return def.fn ? undefined : { kind: "transform" };
    case "overwrite":
      return { kind: "transform", keepsFormat: true };
    default:
      return undefined;
  }
}

import { member } from "../member.js";
import type { Form } from "./form.js";
import type { TimeOptions } from "./formats.js";
import { type Check, dateOf, enumValues, formatCheck } from "./keywords.js";

interface Node {
  readonly _def: Def;
}

type Length = { value: number } | null;

type Def =
  | { typeName: "ZodString" | "ZodNumber"; checks: Zod3Check[] }
  | { typeName: "ZodBoolean" | "ZodNull" | "ZodBigInt" | "ZodNever" | "ZodUndefined" | "ZodVoid" }
  | { typeName: "ZodDate"; coerce: boolean }
  | { typeName: "ZodAny" | "ZodUnknown" }
  | { typeName: "ZodLiteral"; value: unknown }
  | { typeName: "ZodEnum"; values: string[] }
  | { typeName: "ZodNativeEnum"; values: Record<string, unknown> }
  | { typeName: "ZodArray"; type: Node; minLength: Length; maxLength: Length; exactLength: Length }
  | { typeName: "ZodTuple"; items: Node[]; rest: Node | null }
  | { typeName: "ZodObject"; shape(): Record<string, Node>; catchall: Node; unknownKeys: string }
  | { typeName: "ZodRecord"; keyType: Node; valueType: Node }
  | { typeName: "ZodUnion" | "ZodDiscriminatedUnion"; options: Node[] }
  | { typeName: "ZodIntersection"; left: Node; right: Node }
  | { typeName: "ZodOptional" | "ZodNullable" | "ZodDefault" | "ZodCatch" | "ZodReadonly"; innerType: Node }
  | { typeName: "ZodBranded"; type: Node }
  | { typeName: "ZodEffects"; schema: Node; effect: { type: string } }
  | { typeName: "ZodPipeline"; in: Node; out: Node }
  | { typeName: "ZodLazy"; getter(): Node };

interface Zod3Check extends TimeOptions {
  kind: string;
  value?: number;
  inclusive?: boolean;
  regex?: RegExp;
}

export function isZod3(schema: unknown): schema is Node {
  return typeof member(schema, "_def", "typeName") === "string";
}

export function zod3Form({ _def: def }: Node): Form<Node> {
  switch (def.typeName) {
    case "ZodString":
      return { kind: "string", checks: def.checks.map(stringCheck) };
    case "ZodNumber":
      return { kind: "number", checks: def.checks.map(numberCheck) };
    case "ZodBoolean":
    case "ZodNull":
    case "ZodBigInt":
      return { kind: "scalar", guide: { type: def.typeName.slice("Zod".length).toLowerCase() } };
    case "ZodDate":
      return { kind: "scalar", guide: dateOf(def.coerce) };
    case "ZodNever":
      return { kind: "values", values: [] };
    case "ZodUndefined":
    case "ZodVoid":
      return { kind: "values", values: [undefined] };
    case "ZodLiteral":
      return { kind: "values", values: [def.value] };
    case "ZodEnum":
      return { kind: "values", values: def.values };
    case "ZodNativeEnum":
      return { kind: "values", values: enumValues(def.values) };
    case "ZodArray": {
      const checks: Check[] = [
        { kind: "minLength", limit: def.minLength?.value },
        { kind: "maxLength", limit: def.maxLength?.value },
        { kind: "length", limit: def.exactLength?.value },
      ];
      return { kind: "array", item: def.type, checks };
    }
    case "ZodTuple":
      // Zod 3 wants every position filled, even an optional one.
      return { kind: "tuple", items: def.items, rest: def.rest ?? false, isOptional: () => false };
    case "ZodObject": {
      const unknownKeys = def.unknownKeys === "strip" ? "strip" : def.unknownKeys !== "strict";
      const rest = def.catchall._def.typeName === "ZodNever" ? unknownKeys : def.catchall;
      return { kind: "object", shape: def.shape(), rest };
    }
    case "ZodRecord":
      return { kind: "record", key: def.keyType, value: def.valueType };
    case "ZodUnion":
    case "ZodDiscriminatedUnion":
      return { kind: "union", options: def.options };
    case "ZodIntersection":
      return { kind: "intersection", options: [def.left, def.right] };
    case "ZodNullable":
      return { kind: "nullable", inner: def.innerType };
    case "ZodOptional":
    case "ZodDefault":
    case "ZodCatch":
      return { kind: "wrapper", inner: def.innerType, absence: true };
    case "ZodReadonly":
      return { kind: "wrapper", inner: def.innerType };
    case "ZodBranded":
      return { kind: "wrapper", inner: def.type };
    case "ZodLazy":
      return { kind: "wrapper", inner: def.getter() };
    case "ZodEffects":
      return { kind: def.effect.type === "preprocess" ? "preprocess" : "wrapper", inner: def.schema };
    case "ZodPipeline":
      return takesAnything(def) ? { kind: "preprocess", inner: def.out } : { kind: "wrapper", inner: def.in };
    default:
      return { kind: "any" };
  }
}

function takesAnything(def: Def): boolean {
  if (def.typeName === "ZodEffects") return def.effect.type === "preprocess" || takesAnything(def.schema._def);
  return def.typeName === "ZodPipeline" ? takesAnything(def.in._def) : /^Zod(Any|Unknown)$/.test(def.typeName);
}

function stringCheck({ kind, value, regex, ...options }: Zod3Check): Check | undefined {
  switch (kind) {
    case "min":
      return { kind: "minLength", limit: value };
    case "max":
      return { kind: "maxLength", limit: value };
    case "length":
      return { kind: "length", limit: value };
    case "regex":
      return { kind: "pattern", regex };
    case "trim":
    case "toLowerCase":
    case "toUpperCase":
      return { kind: "transform", keepsFormat: true };
    default:
      return formatCheck(kind, options);
  }
}

function numberCheck({ kind, value, inclusive }: Zod3Check): Check | undefined {
  if (kind === "min") return { kind: inclusive ? "minimum" : "exclusiveMinimum", limit: value };
  if (kind === "max") return { kind: inclusive ? "maximum" : "exclusiveMaximum", limit: value };
  if (kind === "multipleOf") return { kind, limit: value };
  return kind === "int" ? { kind: "integer" } : undefined;
}

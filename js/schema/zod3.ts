import { member } from "../member.js";
import { buildGuide, type DescriptionOf, type Guide, mayBeAbsent, type Visit } from "./guide-builder.js";
import {
  arrayOf,
  BEHIND,
  type Check,
  dateOf,
  enumValues,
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

interface Zod3Check {
  kind: string;
  value?: number;
  inclusive?: boolean;
  regex?: RegExp;
}

export function isZod3(schema: unknown): schema is Node {
  return typeof member(schema, "_def", "typeName") === "string";
}

export function zod3Guide(schema: Node, descriptionOf?: DescriptionOf): string {
  return buildGuide(schema, describe, descriptionOf);
}

function describe({ _def: def }: Node, visit: Visit<Node>): Guide {
  switch (def.typeName) {
    case "ZodString":
      return stringOf(def.checks.map(stringCheck));
    case "ZodNumber":
      return numberOf(def.checks.map(numberCheck));
    case "ZodBoolean":
      return { type: "boolean" };
    case "ZodNull":
      return { type: "null" };
    case "ZodDate":
      return dateOf(def.coerce);
    case "ZodBigInt":
      return { type: "bigint" };
    case "ZodNever":
    case "ZodUndefined":
    case "ZodVoid":
      return false;
    case "ZodLiteral":
    case "ZodEnum":
    case "ZodNativeEnum":
      return literals(listedValues(def) ?? []);
    case "ZodArray":
      return arrayOf(visit(def.type), [
        { kind: "minLength", limit: def.minLength?.value },
        { kind: "maxLength", limit: def.maxLength?.value },
        { kind: "length", limit: def.exactLength?.value },
      ]);
    case "ZodTuple":
      // Zod 3 wants every position filled, even an optional one.
      return tupleOf(
        def.items.map((item) => ({ guide: visit(item), required: true })),
        def.rest ? visit(def.rest) : false,
      );
    case "ZodObject":
      return objectOf(
        Object.entries(def.shape()).map(([key, node]) => [
          key,
          { guide: visit(node), required: !mayBeAbsent(node, absenceStep) },
        ]),
        def.catchall._def.typeName === "ZodNever" ? unknownKeys(def.unknownKeys) : visit(def.catchall),
      );
    case "ZodRecord":
      return recordOf(listedValues(def.keyType._def), () => ({ guide: visit(def.valueType), required: false }));
    case "ZodUnion":
    case "ZodDiscriminatedUnion":
      return { anyOf: def.options.map((option) => visit(option)) };
    case "ZodIntersection":
      return { allOf: [visit(def.left), visit(def.right)] };
    case "ZodNullable":
      return nullable(visit(def.innerType));
    default: {
      const behind = behindPreprocess(def);
      if (behind) return { [BEHIND]: visit(behind) };
      const inner = unwrap(def);
      return inner ? visit(inner) : true;
    }
  }
}

/** The schema that gets the result of a step which takes any value. */
function behindPreprocess(def: Def): Node | undefined {
  if (def.typeName === "ZodEffects") return def.effect.type === "preprocess" ? def.schema : undefined;
  return def.typeName === "ZodPipeline" && takesAnything(def.in._def) ? def.out : undefined;
}

function takesAnything(def: Def): boolean {
  if (def.typeName === "ZodEffects") return def.effect.type === "preprocess" || takesAnything(def.schema._def);
  return def.typeName === "ZodPipeline" ? takesAnything(def.in._def) : /^Zod(Any|Unknown)$/.test(def.typeName);
}

/** The schema that a wrapper hands its input to, unchanged. */
function unwrap(def: Def): Node | undefined {
  switch (def.typeName) {
    case "ZodOptional":
    case "ZodNullable":
    case "ZodDefault":
    case "ZodCatch":
    case "ZodReadonly":
      return def.innerType;
    case "ZodBranded":
      return def.type;
    case "ZodEffects":
      return def.effect.type === "preprocess" ? undefined : def.schema;
    case "ZodPipeline":
      return def.in;
    case "ZodLazy":
      return def.getter();
    default:
      return undefined;
  }
}

const NEEDS_A_VALUE = /^Zod(String|Number|Boolean|Null|Date|BigInt|Never|(Native)?Enum|Array|Tuple|Object|Record)$/;

function absenceStep({ _def: def }: Node): boolean | Node[] {
  switch (def.typeName) {
    case "ZodOptional":
    case "ZodDefault":
    case "ZodCatch":
      return true;
    case "ZodLiteral":
      return def.value === undefined;
    case "ZodUnion":
    case "ZodDiscriminatedUnion":
      return def.options;
    case "ZodIntersection":
      return [def.left, def.right];
    default: {
      const inner = unwrap(def);
      return inner ? [inner] : !NEEDS_A_VALUE.test(def.typeName);
    }
  }
}

function unknownKeys(policy: string): boolean | "strip" {
  return policy === "strip" ? policy : policy !== "strict";
}

function listedValues(def: Def): unknown[] | undefined {
  switch (def.typeName) {
    case "ZodLiteral":
      return [def.value];
    case "ZodEnum":
      return def.values;
    case "ZodNativeEnum":
      return enumValues(def.values);
    case "ZodUnion":
      return mergeKeys(def.options.map((option) => listedValues(option._def)));
    default:
      return undefined;
  }
}

function stringCheck({ kind, value, regex }: Zod3Check): Check | undefined {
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
      return { kind: "transform" };
    default:
      return undefined;
  }
}

function numberCheck({ kind, value, inclusive }: Zod3Check): Check | undefined {
  if (kind === "min") return { kind: inclusive ? "minimum" : "exclusiveMinimum", limit: value };
  if (kind === "max") return { kind: inclusive ? "maximum" : "exclusiveMaximum", limit: value };
  return kind === "int" ? { kind: "integer" } : undefined;
}

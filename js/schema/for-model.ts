// The JSON Schema that a model is shown. Unlike a guide, it has the descriptions, and only standard keywords.
import { member } from "../member.js";
import { deriveGuide, isLibrarySchema } from "./adapt.js";
import type { Keywords } from "./guide-builder.js";
import { BEHIND, COERCE, STRIP, UNCHECKED } from "./keywords.js";
import type { StandardSchema } from "./standard.js";
import type { JsonSchema, Schema } from "./types.js";

const made = new WeakMap<object, JsonSchema>();

export function schemaForModel(schema: Schema): JsonSchema {
  if (!isLibrarySchema(schema)) return schema;
  const json = made.get(schema) ?? byOwnConverter(schema) ?? plain(JSON.parse(deriveGuide(schema, descriptionOf)));
  made.set(schema, json);
  return json;
}

function byOwnConverter(schema: object): Keywords | undefined {
  const converter = (schema as Partial<StandardSchema>)["~standard"]?.jsonSchema;
  if (!converter) return undefined;
  try {
    const { $schema: _dialect, ...keywords } = converter.input({ target: "draft-2020-12" }) as Keywords;
    return keywords;
  } catch {
    // The schema has a part that its library cannot express, such as a Date.
    return undefined;
  }
}

/** Finds a node's description. Zod has it as a property, and Valibot as an action in the pipe. */
function descriptionOf(node: unknown): string | undefined {
  const holders = [node, member(node, "pipe")].flat();
  return holders.map((holder) => member(holder, "description")).findLast((text) => typeof text === "string");
}

const BEYOND_JSON: Record<string, Keywords> = {
  Date: { type: "string", format: "date-time" },
  bigint: { type: "integer" },
};

function plain(guide: unknown): Keywords {
  if (typeof guide !== "object") return guide ? {} : { not: {} };
  const {
    [STRIP]: _strips,
    [COERCE]: _coerces,
    [BEHIND]: _behind,
    [UNCHECKED]: _unchecked,
    ...keywords
  } = guide as Keywords;
  for (const [name, value] of Object.entries(keywords)) {
    if (["anyOf", "allOf", "oneOf", "prefixItems"].includes(name)) {
      keywords[name] = (value as unknown[]).map(plain);
    } else if (["properties", "patternProperties", "$defs"].includes(name)) {
      keywords[name] = Object.fromEntries(Object.entries(value as Keywords).map(([key, it]) => [key, plain(it)]));
    } else if (["items", "additionalProperties"].includes(name) && value !== false) {
      keywords[name] = plain(value);
    }
  }
  const { allOf, ...beside } = keywords;
  if (Array.isArray(allOf) && allOf.length === 1) return { ...allOf[0], ...beside };
  return { ...keywords, ...BEYOND_JSON[String(keywords.type)] };
}

import { once } from "../lazy.js";
import { arkTypeGuide, arkTypeRunsCode, isArkType } from "./arktype.js";
import { refusingEarly, type Traits } from "./early-refusal.js";
import { guideFromForms } from "./form.js";
import type { DescriptionOf } from "./guide-builder.js";
import { jsonSchemaText } from "./json-schema.js";
import { isStandardSchema, type StandardSchema, standardGuide, standardValidator } from "./standard.js";
import { reportingUnused } from "./unused.js";
import { isValibot, valibotForm, valibotTraits } from "./valibot.js";
import type { Validator } from "./verdict.js";
import { isZodSchema, type ZodSchema, zodValidator } from "./zod.js";
import { zodTraits } from "./zod-callbacks.js";
import { isZod3, zod3Form } from "./zod3.js";
import { isZod4, zod4Form } from "./zod4.js";

export type { Validator, Verdict } from "./verdict.js";

export interface AdaptedSchema {
  /** JSON Schema text that guides repair. Without a validator, it is also what the value is checked against. */
  json: string;
  /** The schema library's own check, which makes the final decision on a value. */
  validator?: Validator;
}

type LibrarySchema = ZodSchema | StandardSchema;

// Library schemas are immutable. A plain JSON Schema is not, so it is read afresh on every call.
const adapted = new WeakMap<LibrarySchema, AdaptedSchema>();

/**
 * Splits a caller's schema into a JSON Schema that Rust can read (the "guide") and a validator that only JavaScript can
 * run. `jsonSchema` is the caller's own guide, to use instead of the derived one.
 */
export function adaptSchema(schema: unknown, jsonSchema?: unknown): AdaptedSchema {
  if (!isLibrarySchema(schema)) {
    const json = jsonSchemaText(schema, "schema");
    if (jsonSchema !== undefined) {
      throw new TypeError("`jsonSchema` describes a validator, but `schema` is already a JSON Schema; pass only one");
    }
    return { json };
  }

  const own = adapted.get(schema) ?? adaptLibrarySchema(schema);
  adapted.set(schema, own);
  return jsonSchema === undefined ? own : { ...own, json: jsonSchemaText(jsonSchema, "jsonSchema") };
}

export function isLibrarySchema(schema: unknown): schema is LibrarySchema {
  return isZodSchema(schema) || isStandardSchema(schema);
}

function adaptLibrarySchema(schema: LibrarySchema): AdaptedSchema {
  const json = deriveGuide(schema);
  const validator = isZodSchema(schema) ? zodValidator(schema) : standardValidator(schema);
  const whole = reportingUnused(validator, json);
  // Early refusal needs a known library, as another's guide may not show where a step changes the value.
  const isKnown = isZodSchema(schema) || isValibot(schema) || isArkType(schema);
  const traits = once(() => traitsOf(schema));
  return { json, validator: isKnown ? refusingEarly(whole, json, traits) : whole };
}

function traitsOf(schema: LibrarySchema): Traits {
  if (isArkType(schema)) return { runsCode: arkTypeRunsCode(schema), takesMisfits: false };
  return isValibot(schema) ? valibotTraits(schema) : zodTraits(schema);
}

export function deriveGuide(schema: unknown, descriptionOf?: DescriptionOf): string {
  if (isZod4(schema)) return guideFromForms(schema, zod4Form, descriptionOf);
  if (isZod3(schema)) return guideFromForms(schema, zod3Form, descriptionOf);
  if (isValibot(schema)) return guideFromForms(schema, valibotForm, descriptionOf);
  if (isArkType(schema)) return arkTypeGuide(schema);
  return isStandardSchema(schema) ? standardGuide(schema) : "true";
}

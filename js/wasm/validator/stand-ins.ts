// Substitutes for a value or a schema, on which the library reaches the right verdict more exactly or more quickly.
import type { Keywords, Schema } from "#cfworker";

/** The library loops over all `properties` for each object, so above this many it gets only those that are present. */
const FEW_PROPERTIES = 32;

const counts = new WeakMap<object, number>();

/** Returns a number with the same type and remainder, which a double may lose. Rust checks the bounds itself. */
export function numberFor(json: string, schema: Schema): number {
  const divisor = (schema as Keywords).multipleOf ?? 1;
  if (json.length > 15 && /^-?\d+$/.test(json) && Number.isInteger(divisor))
    return Number(BigInt(json) % BigInt(divisor));
  return Math.max(-Number.MAX_VALUE, Math.min(Number(json), Number.MAX_VALUE));
}

export function schemaFor(value: unknown, schema: Schema): Schema {
  const properties = (schema as Keywords).properties;
  if (!properties || typeof value !== "object" || value === null) return schema;
  if (!counts.has(properties)) counts.set(properties, Object.keys(properties).length);
  if ((counts.get(properties) as number) <= FEW_PROPERTIES) return schema;
  const present = Array.isArray(value) ? [] : Object.keys(value).filter((key) => Object.hasOwn(properties, key));
  return {
    ...(schema as Keywords),
    properties: Object.fromEntries(present.map((key) => [key, properties[key] as Schema])),
  };
}

import { JSONParse } from "json-with-bigint";
import { repairOutput } from "../../repair/api.js";
import { DEFAULT_MAX_INPUT_BYTES } from "../../repair/options.js";
import type { JsonSchema } from "../../schema/types.js";
import { UsageError } from "../exit.js";
import type { Input } from "./input.js";

/** Reads a JSON Schema and compiles it, so that a bad one is reported before any model output is read. */
export async function readSchema(file: Input): Promise<JsonSchema> {
  const unusable = (cause: string) => new UsageError(`cannot use ${file.name} as a schema: ${cause}`);
  const text = await file.text(DEFAULT_MAX_INPUT_BYTES);
  if (text === undefined) throw unusable(`it is larger than ${DEFAULT_MAX_INPUT_BYTES} bytes`);
  if (text.trim() === "") throw unusable("it is empty");

  try {
    // JSON.parse would round a 64-bit `const` or `maximum`.
    const schema: JsonSchema = JSONParse(text);
    repairOutput({ schema, input: "null" });
    return schema;
  } catch (error) {
    if (error instanceof SyntaxError) throw unusable(`it is not valid JSON${placeOfFault(text)}`);
    // The library also offers Zod and Standard Schemas, which no file can hold.
    throw unusable((error as Error).message.replace(/^`schema` must be .*?, but /, ""));
  }
}

/** JSON.parse gives no line on Node 20. */
function placeOfFault(text: string): string {
  const [error] = repairOutput({ input: text, strategies: [] }).errors;
  return error?.line === undefined ? "" : ` at line ${error.line}, column ${error.column}`;
}

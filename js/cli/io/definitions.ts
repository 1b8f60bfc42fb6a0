// Schemas and tools are compiled as they are read, so that a bad one is reported before any model output is read.
import { JSONParse } from "json-with-bigint";
import { member } from "../../member.js";
import { repairOutput } from "../../repair/api.js";
import { DEFAULT_MAX_INPUT_BYTES } from "../../repair/options.js";
import { rescueAsText } from "../../rescue/api.js";
import type { JsonSchema } from "../../schema/types.js";
import { UsageError } from "../exit.js";
import type { Input } from "./input.js";

export function readSchema(file: Input): Promise<JsonSchema> {
  return readDefinition(file, "a schema", (schema) => {
    repairOutput({ schema: schema as JsonSchema, input: "null" });
    return schema as JsonSchema;
  });
}

/** A list of tools, or an object that has one under `tools`, as a request's body does. */
export function readTools(file: Input): Promise<unknown> {
  return readDefinition(file, "tools", (json) => {
    const tools = member(json, "tools") ?? json;
    rescueAsText("", tools, {});
    return tools;
  });
}

async function readDefinition<T>(file: Input, role: string, compile: (json: unknown) => T): Promise<T> {
  const unusable = (cause: string) => new UsageError(`cannot use ${file.name} as ${role}: ${cause}`);
  const text = await file.text(DEFAULT_MAX_INPUT_BYTES);
  if (text === undefined) throw unusable(`it is larger than ${DEFAULT_MAX_INPUT_BYTES} bytes`);
  if (text.trim() === "") throw unusable("it is empty");

  try {
    // JSON.parse would round a 64-bit `const` or `maximum`.
    return compile(JSONParse(text));
  } catch (error) {
    if (error instanceof SyntaxError) throw unusable(`it is not valid JSON${placeOfSyntaxError(text)}`);
    // The library also offers Zod and Standard Schemas, which no file can hold.
    throw unusable((error as Error).message.replace(/`schema` must be .*?, but /, ""));
  }
}

/** Locates a syntax error. `JSON.parse` gives no line on Node 20, and does not name a comment or a trailing comma. */
function placeOfSyntaxError(text: string): string {
  const [error] = repairOutput({ input: text, strategies: [] }).errors;
  if (error?.line === undefined) return "";
  const kind = repairOutput({ input: text }).edits.find(({ start }) => start === error.position)?.kind;
  return ` at line ${error.line}, column ${error.column}${kind ? ` (${kind.replaceAll("-", " ")})` : ""}`;
}

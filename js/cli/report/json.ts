// Prints results as JSON. Their data is already JSON text and is not parsed, since that would round big numbers.
import type { RescueResult } from "../../rescue/types.js";
import type { TextResult } from "../repairer.js";
import { unicodeEscape } from "./text.js";

/** Escapes lone surrogates, which UTF-8 cannot hold. That is safe, since JSON can have them only inside strings. */
export function dataText(json: string): string {
  return json.trim().replace(/\p{Surrogate}/gu, unicodeEscape);
}

/** The JSON on one line. No string changes, since valid JSON has line breaks only between tokens. */
export function dataLine(json: string): string {
  return dataText(json).replace(/[\r\n]\s*/g, " ");
}

function* members(result: TextResult, indent: number, data: (json: string) => string): Generator<[string, string]> {
  for (const [name, value] of Object.entries(result)) {
    if (value === undefined) continue;
    const isData = (name === "data" || name === "partialData") && typeof value === "string";
    yield [name, isData ? data(value) : JSON.stringify(value, null, indent)];
  }
}

/** Yields pieces, since a result holds several copies of the input and may be too long for one string. */
export function* resultDocument(result: TextResult): Generator<string> {
  let separator = "{";
  for (const [name, json] of members(result, 2, dataText)) {
    yield `${separator}\n  "${name}": ${json.replaceAll("\n", "\n  ")}`;
    separator = ",";
  }
  yield "\n}\n";
}

export function resultLine(line: number, result: TextResult): string {
  const rest = Array.from(members(result, 0, dataLine), ([name, json]) => `"${name}":${json}`);
  return `{"line":${line},${rest.join(",")}}`;
}

export function callList(calls: { tool: string; args: string }[]): string {
  const rows = calls.map(({ tool, args, ...rest }) => {
    const others = JSON.stringify(rest).slice(1, -1);
    return `  {"tool":${JSON.stringify(tool)},"args":${dataLine(args)}${others && `,${others}`}}`;
  });
  return rows.length === 0 ? "[]" : `[\n${rows.join(",\n")}\n]`;
}

export function rescueDocument({ calls, ...rest }: RescueResult<string>): string {
  return `{"calls":${callList(calls)},${JSON.stringify(rest).slice(1)}\n`;
}

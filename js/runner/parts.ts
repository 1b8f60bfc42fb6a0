// Turns a tool's answer into text for the model. The answer is a plain value, or MCP or LangChain content parts.
import { isObject } from "../arguments.js";
import { stringAt } from "../guardrails/protocols/given.js";
import { resultText } from "../guardrails/values.js";
import { member } from "../member.js";

/** The keys of each type of MCP part: first the required one, then the optional ones. */
const PART_KEYS = new Map<unknown, string[]>([
  ["text", ["text"]],
  ["image", ["data", "mimeType"]],
  ["audio", ["data", "mimeType"]],
  ["resource", ["resource"]],
  ["resource_link", ["uri", "name", "title", "description", "mimeType", "size", "icons"]],
]);
export const NO_JSON_FORM = "[The tool succeeded, but its result cannot be written as JSON]";
const MEDIA: unknown[] = ["image", "image_url", "audio", "video", "file"];

export function isMcpPart(part: unknown): part is Record<string, unknown> {
  const [needed, ...optional] = PART_KEYS.get(member(part, "type")) ?? [];
  if (!isObject(part) || needed === undefined || !(needed in part)) return false;
  return Object.keys(part).every((key) => ["type", "annotations", "_meta", needed, ...optional].includes(key));
}

/** Whether a value is a content part. User data such as `{ type: "file", name, size }` has a `type` too, but is not. */
export const isPart = (part: unknown): boolean => isMcpPart(part) || inlineData(part) !== undefined;

/**
 * Returns a part's base64 data, if any. It is kept from the model, which cannot read it and would run out of context.
 */
export function inlineData(part: unknown): string | undefined {
  if (!isObject(part)) return undefined;
  if (part.type === "resource") return stringAt(part, "resource", "blob");
  if (!MEDIA.includes(part.type)) return undefined;
  if (typeof part.data === "string" && (part.mimeType ?? part.mime_type)) return part.data;
  const url = stringAt(part, "image_url", "url") ?? stringAt(part.image_url ?? part.url);
  return url?.startsWith("data:") ? url : undefined;
}

/** Turns a part into text. Anything that is not a known part is written as JSON, so that nothing is lost. */
export function partText(part: unknown): string {
  const about = (member(part, "resource") ?? part) as Record<string, unknown>;
  if (inlineData(part) !== undefined)
    return note("Not shown", about.uri, about.mimeType ?? about.mime_type ?? about.type);
  if (isMcpPart(part)) {
    if (part.type === "resource_link") return note("Link", part.uri, part.title ?? part.name, part.description);
    if (typeof about.text === "string")
      return about === part ? about.text : `${note("Resource", about.uri)}\n${about.text}`;
  }
  return written(part);
}

/** A string as it is, and anything else as JSON. */
export const written = (value: unknown): string => resultText(value) ?? NO_JSON_FORM;

const note = (label: string, ...details: unknown[]) => `[${label}: ${details.filter(Boolean).join(", ")}]`;

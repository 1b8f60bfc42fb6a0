// MCP's results and LangChain's ToolMessage wrap a tool's answer. The model is shown the answer alone.
import { isObject, isPlainObject } from "../arguments.js";
import { stringAt } from "../guardrails/protocols/given.js";
import { member } from "../member.js";
import { inlineData, isMcpPart, isPart, partText } from "./parts.js";

export interface Unwrapped {
  content: string;
  isError: boolean;
}

type Fields = Record<string, unknown>;

const RESULT_KEYS = ["content", "structuredContent", "isError", "_meta"];
const WRAPPER_KEYS = ["result", "content"];

/** Results that are known to come from an MCP client. They are unwrapped whatever extra fields they have. */
export const mcpResults = new WeakSet<object>();

/** Extracts the answer from an MCP result or a LangChain message. Returns `undefined` for ordinary data. */
export function unwrap(value: unknown, { isLangChain }: { isLangChain: boolean }): Unwrapped | undefined {
  if (isMcpResult(value)) return { content: mcpContent(value), isError: value.isError === true };
  if (isToolMessage(value)) return { content: langChainContent(value.content), isError: value.status === "error" };
  return isLangChain && Array.isArray(value) ? { content: langChainContent(value), isError: false } : undefined;
}

/** Strips a result's ids and metadata, which may differ between two calls that give the same answer. */
export function payloadOf(value: unknown): unknown {
  if (isMcpResult(value)) return [value.content, value.structuredContent];
  return isToolMessage(value) ? [value.content, value.artifact] : value;
}

function isToolMessage(value: unknown): value is Fields {
  return isObject(value) && Boolean(value.lc_direct_tool_output) && "tool_call_id" in value;
}

/** The test is strict, because data such as `{ title, content: [...] }` would lose its other fields if unwrapped. */
function isMcpResult(value: unknown): value is Fields {
  if (!isPlainObject(value)) return false;
  if (mcpResults.has(value)) return true;
  if (!Array.isArray(value.content) || !value.content.every(isMcpPart)) return false;
  if (value.isError === true) return true;
  const saysAnything = value.content.length > 0 || "structuredContent" in value;
  return saysAnything && Object.keys(value).every((key) => RESULT_KEYS.includes(key));
}

function langChainContent(content: unknown): string {
  return Array.isArray(content) && content.some(isPart) ? content.map(partText).join("\n") : partText(content);
}

export function mcpContent({ content, structuredContent: structured, isError }: Fields): string {
  const parts: unknown[] = Array.isArray(content) ? content : [];
  const texts = parts.map(partText);
  if (structured !== undefined && structured !== null && !isCarried(structured, parts)) {
    // A server may repeat an image's base64 in the structured content, so hide it there too.
    const bytes = new Set(parts.map(inlineData).filter(Boolean));
    texts.push(JSON.stringify(structured, (_, it) => (bytes.has(it) ? "[Not shown]" : it)));
  }
  return texts.filter(Boolean).join("\n") || (isError ? "The server gave no reason." : "[No content]");
}

/**
 * Whether the text parts already say what `structuredContent` does, as MCP recommends. Many servers wrap a non-object
 * as `{ "result": 5 }` but write just `5` in the text. Python's SDK writes a list as one part for each item.
 */
function isCarried(structured: unknown, parts: unknown[]): boolean {
  const [key = "", ...others] = isObject(structured) ? Object.keys(structured) : [];
  const isWrapper = others.length === 0 && WRAPPER_KEYS.includes(key);
  const isSpeltOut = (list: unknown) =>
    Array.isArray(list) &&
    list.length > 0 &&
    list.length === parts.length &&
    parts.every((it, at) => spells(it, list[at]));
  return (isWrapper ? [structured, member(structured, key)] : [structured]).some(
    (form) => parts.some((part) => spells(part, form)) || isSpeltOut(form),
  );
}

function spells(part: unknown, value: unknown): boolean {
  const text = stringAt(part, "text");
  try {
    return text === value || isEqual(part, value) || isEqual(JSON.parse(text ?? ""), value);
  } catch {
    return false;
  }
}

/** Deep equality that ignores the order of keys. */
function isEqual(one: unknown, other: unknown): boolean {
  if (typeof one !== "object" || typeof other !== "object" || !one || !other) return one === other;
  const keys = Object.keys(one);
  return (
    keys.every((key) => isEqual(member(one, key), member(other, key))) && keys.length === Object.keys(other).length
  );
}

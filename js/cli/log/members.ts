// Finds the position of each member in a row's JSON, so that one can be replaced and the rest kept byte for byte.
import { createScanner } from "jsonc-parser/lib/esm/main.js";

export interface Span {
  start: number;
  end: number;
}

/** A member, with the span of its value. In a list, the key is the index. */
export interface Member extends Span {
  key: string;
  /** The end of the member before it, or of the opening bracket. */
  previousEnd: number;
}

/** The members of the object or list that starts at `start` in valid JSON. A scalar has none. */
export function membersAt(json: string, start: number): Member[] {
  const isObject = json[start] === "{";
  if (!isObject && json[start] !== "[") return [];
  const scanner = createScanner(json, true);
  scanner.setPosition(start + 1);
  /** Reads a token, and returns its first character. */
  const next = () => {
    scanner.scan();
    return json.charAt(scanner.getTokenOffset());
  };
  const depthChange = (token: string) => Number("{[".includes(token)) - Number("}]".includes(token));

  const members: Member[] = [];
  for (let token = next(); depthChange(token) >= 0 && token !== ""; token = next()) {
    if (token === ",") continue;
    const key = isObject ? scanner.getTokenValue() : String(members.length);
    if (isObject) {
      next();
      token = next();
    }
    const valueStart = scanner.getTokenOffset();
    for (let depth = depthChange(token); depth > 0; ) depth += depthChange(next());
    members.push({ key, start: valueStart, end: scanner.getPosition(), previousEnd: members.at(-1)?.end ?? start + 1 });
  }
  return members;
}

/**
 * Finds the value at a dotted path. Of duplicate keys the last wins, as in `JSON.parse`. A key that contains dots, such
 * as `gen_ai.completion`, is tried if no nested value has that path.
 */
export function find(json: string, members: Member[], path: string): Span | undefined {
  const byKey = new Map(members.map((member) => [member.key, member]));
  for (const { index } of path.matchAll(/\./g)) {
    const parent = byKey.get(path.slice(0, index));
    const found = parent && find(json, membersAt(json, parent.start), path.slice(index + 1));
    if (found) return found;
  }
  return byKey.get(path);
}

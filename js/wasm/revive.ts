import type { Revived } from "./protocol.js";

/** The value of `json`, with the dates and bigints that Rust has pointed out. */
export function parseRevived(json: string, revived: Revived[] = []): unknown {
  return revived.reduce(revive, JSON.parse(json));
}

export const dateOf = (text: string) => new Date(text.replace(" ", "T"));

type Container = Record<string | number, unknown>;

function revive(root: unknown, { path, into, text }: Revived): unknown {
  const value = into === "bigint" ? BigInt(text) : dateOf(text);
  const last = path.at(-1);
  if (last === undefined) return value;
  // JSON.parse made every key an own property, so even `__proto__` is read and written as data here.
  const parent = path.slice(0, -1).reduce((container, key) => container[key] as Container, root as Container);
  parent[last] = value;
  return root;
}

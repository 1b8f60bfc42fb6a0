import type { Revived } from "./protocol.js";

/** Parses `json`, and converts the values that Rust has listed in `revived` into Dates and bigints. */
export function parseRevived(json: string, revived: Revived[] = []): unknown {
  return revived.reduce(revive, JSON.parse(json));
}

export const dateOf = (text: string) => new Date(text.replace(" ", "T"));

type Container = Record<string | number, unknown>;

/** Converts the value at each line of `places`. `Revived` describes the format of the lines. */
function revive(root: unknown, { into, places }: Revived): unknown {
  const holder = { root };
  const path: (string | number)[] = ["root"];
  for (const [, steps = "", text] of places.matchAll(/([^\t\n]*)(?:\t([^\n]*))?\n/g)) {
    if (steps === "") {
      path.push(Number(path.pop()) + 1);
    } else {
      const [kept, ...further] = JSON.parse(`[${steps}]`);
      path.splice(kept + 1, path.length, ...further);
    }
    // JSON.parse made every key an own property, so even `__proto__` is read and written as data here.
    const parent = path.slice(0, -1).reduce((container, key) => container[key] as Container, holder as Container);
    const last = path.at(-1) as string | number;
    const written = text ?? String(parent[last]);
    parent[last] = into === "bigint" ? BigInt(written) : dateOf(written);
  }
  return holder.root;
}

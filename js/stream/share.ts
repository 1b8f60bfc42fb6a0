import { isPlainObject } from "../arguments.js";

export type Container = Record<string | number, unknown>;

/** Sets an own property, even one named `__proto__`, as `JSON.parse` does. */
export function put(container: Container, key: string | number, value: unknown): void {
  if (key !== "__proto__") container[key] = value;
  else Object.defineProperty(container, key, { value, writable: true, enumerable: true, configurable: true });
}

export const ownMember = (container: Container, key: string | number) =>
  Object.hasOwn(container, key) ? container[key] : undefined;

/** Returns a value equal to `next` that reuses every equal part of `earlier`. Neither argument is changed. */
export function share(earlier: unknown, next: unknown): unknown {
  if (typeof next !== "object" || earlier === next) return next;
  if (Array.isArray(earlier) && Array.isArray(next)) return shareItems(earlier, next);
  if (isPlainObject(earlier) && isPlainObject(next)) return shareMembers(earlier, next);
  return earlier instanceof Date && next instanceof Date && +earlier === +next ? earlier : next;
}

// Nearly all parts are equal, so both of these make a new container only once they have found a difference.

function shareItems(earlier: unknown[], next: unknown[]): unknown[] {
  let merged: unknown[] | undefined = earlier.length === next.length ? undefined : [];
  for (let index = 0; index < next.length; index += 1) {
    const part = share(earlier[index], next[index]);
    if (!merged && !Object.is(part, earlier[index])) merged = earlier.slice(0, index);
    merged?.push(part);
  }
  return merged ?? earlier;
}

function shareMembers(earlier: Container, next: Container): Container {
  const keys = Object.keys(next);
  let merged: Container | undefined = keys.length === Object.keys(earlier).length ? undefined : {};
  for (const key of keys) {
    const before = ownMember(earlier, key);
    const part = share(before, next[key]);
    if (!merged && !(Object.is(part, before) && (part !== undefined || Object.hasOwn(earlier, key)))) {
      merged = {};
      for (const equal of keys.slice(0, keys.indexOf(key))) put(merged, equal, earlier[equal]);
    }
    if (merged) put(merged, key, part);
  }
  return merged ?? earlier;
}

import { isPlainObject } from "../arguments.js";

export type Container = Record<string | number, unknown>;

const isContainer = (value: unknown): value is Container => Array.isArray(value) || isPlainObject(value);

/** As an own member, as `JSON.parse` would. */
export function put(container: Container, key: string | number, value: unknown): void {
  if (key !== "__proto__") container[key] = value;
  else Object.defineProperty(container, key, { value, writable: true, enumerable: true, configurable: true });
}

export const ownMember = (container: Container, key: string | number) =>
  Object.hasOwn(container, key) ? container[key] : undefined;

/** A value equal to `next`, made of the parts of `earlier` wherever those are equal. Neither is changed. */
export function share(earlier: unknown, next: unknown): unknown {
  if (earlier instanceof Date && next instanceof Date && +earlier === +next) return earlier;
  if (!isContainer(earlier) || !isContainer(next) || Array.isArray(earlier) !== Array.isArray(next)) return next;
  const keys = Object.keys(next);
  const merged = (Array.isArray(next) ? [] : {}) as Container;
  let isEqual = keys.length === Object.keys(earlier).length;
  for (const key of keys) {
    const before = ownMember(earlier, key);
    const part = share(before, next[key]);
    isEqual &&= Object.is(part, before) && Object.hasOwn(earlier, key);
    put(merged, key, part);
  }
  return isEqual ? earlier : merged;
}

/** Reads a nested member of a value of unknown shape. Functions count, since ArkType's schemas are functions. */
export function member(value: unknown, ...path: string[]): unknown {
  let current = value;
  for (const key of path) current = (current as Record<string, unknown> | null | undefined)?.[key];
  return current;
}

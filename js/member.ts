/** Reads a nested member of a value of unknown shape. Functions count, since ArkType's schemas are functions. */
export function member(value: unknown, ...path: string[]): unknown {
  let current = value;
  for (const key of path) current = (current as Record<string, unknown> | null | undefined)?.[key];
  return current;
}

/** Sets a member that loggers and `JSON.stringify` pass over. */
export function hidden(target: object, name: string, value: unknown): void {
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

/** Reads a nested property of an unknown value. It looks into functions too, since ArkType's schemas are functions. */
export function member(value: unknown, ...path: string[]): unknown {
  let current = value;
  for (const key of path) current = (current as Record<string, unknown> | null | undefined)?.[key];
  return current;
}

/** Sets a non-enumerable property, which loggers and `JSON.stringify` skip. */
export function hidden(target: object, name: string, value: unknown): void {
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

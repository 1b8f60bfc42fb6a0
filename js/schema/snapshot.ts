/** What one object or list held, leaving aside what those members held. */
export interface Snapshot {
  holder: object;
  /** A list has none. */
  keys: string[] | undefined;
  values: unknown[];
}

export function snapshotOf(holder: object): Snapshot {
  if (Array.isArray(holder)) return { holder, keys: undefined, values: [...holder] };
  return { holder, keys: Object.keys(holder), values: Object.values(holder) };
}

/** It runs on every call, so it makes no list of its own. */
export function isUnchanged({ holder, keys, values }: Snapshot): boolean {
  let count = 0;
  if (!keys) {
    for (const item of holder as unknown[]) if (item !== values[count++]) return false;
  } else {
    for (const key in holder) {
      if (key !== keys[count] || (holder as Record<string, unknown>)[key] !== values[count++]) return false;
    }
  }
  return count === values.length;
}

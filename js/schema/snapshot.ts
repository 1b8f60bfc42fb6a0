/** A shallow copy of one object or list, for detecting later changes to it. */
export interface Snapshot {
  holder: object;
  /** The object's keys, or `undefined` for a list. */
  keys: string[] | undefined;
  values: unknown[];
}

export function snapshotOf(holder: object): Snapshot {
  if (Array.isArray(holder)) return { holder, keys: undefined, values: [...holder] };
  return { holder, keys: Object.keys(holder), values: Object.values(holder) };
}

/** Compares an object with its snapshot. This runs on every call, so it avoids allocating. */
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

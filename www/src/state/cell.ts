import { useLayoutEffect, useState } from "preact/hooks";

/** A value that plain modules can change, and that components can follow with `useCell`. */
export class Cell<T> {
  readonly listeners = new Set<() => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set value(value: T) {
    this.#value = value;
    for (const listener of this.listeners) listener();
  }
}

export function useCell<T>(cell: Cell<T>): T {
  const [, setSeen] = useState(cell.value);
  useLayoutEffect(() => {
    const listener = () => setSeen(cell.value);
    cell.listeners.add(listener);
    listener();
    return () => void cell.listeners.delete(listener);
  }, [cell]);
  return cell.value;
}

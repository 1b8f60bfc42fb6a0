// A stream's value so far, built by applying the changes that Rust sends: see `src/repair/stream/changes.rs`.
import { type Container, ownMember, put, share } from "./share.js";
import { GrowingText } from "./text.js";

type Key = string | number;

/** An array or object that may still change. A closed one needs no copy, since snapshots can share it. */
interface Open {
  live: Container;
  isList: boolean;
  /** The key of the member that was changed or named last. If a deeper container is open, it is under this key. */
  key: Key;
  /** How many members it has had, which is about what a copy costs. */
  width: number;
  /** This container's copy in the last snapshot. */
  copy: Container | undefined;
}

const opened = (live: unknown): Open => ({
  live: live as Container,
  isList: Array.isArray(live),
  key: 0,
  width: 0,
  copy: undefined,
});

const isEqual = (earlier: unknown, next: unknown) => Object.is(share(earlier, next), earlier);

export class View {
  /** The open containers, by depth. The first is a list that holds the root. */
  readonly #open = [opened([])];
  /** The containers up to this depth have changed since the last snapshot. */
  #changedDepth = 0;
  /** Whether something was undone since the last snapshot, so that the changes may have cancelled out. */
  #mayBeSame = false;
  /** The string that was set last, once text has been appended to it. */
  #growing?: GrowingText;
  /** The value from a full repair, if it differs from the one that was built from the changes. */
  #settled?: { value: unknown };

  get live(): unknown {
    return this.#settled ? this.#settled.value : this.#at(0).live[0];
  }

  snapshot(): unknown {
    return this.#settled ? this.#settled.value : this.#builtSnapshot();
  }

  /** How many members the next snapshot has to copy again. */
  get snapshotCost(): number {
    let cost = 0;
    for (let depth = 0; depth <= this.#changedDepth; depth += 1) {
      const { copy, width } = this.#at(depth);
      if (copy) cost += width;
    }
    return cost;
  }

  name(depth: number, key: string): void {
    this.#turnTo(depth, 0).key = key;
  }

  set(depth: number, index: number, value: unknown): void {
    const container = this.#turnTo(depth, index);
    this.#growing = undefined;
    const before = ownMember(container.live, container.key);
    if (before === undefined) container.width += 1;
    else if (isEqual(before, value)) return;
    else if (typeof before === "string" && typeof value === "string") this.#mayBeSame ||= value.length < before.length;
    put(container.live, container.key, value);
    this.#changedDepth = depth;
  }

  open(depth: number, index: number, empty: unknown): void {
    const container = this.#turnTo(depth, index);
    container.width += 1;
    put(container.live, container.key, empty);
    this.#open.push(opened(empty));
    this.#changedDepth = depth + 1;
  }

  /** Adds to the string that was set last. */
  append(text: string): void {
    this.#changedDepth = this.#open.length - 1;
    const { live, key } = this.#at(this.#changedDepth);
    this.#growing ??= new GrowingText(live[key] as string);
    this.#growing.add(text);
    put(live, key, this.#growing.value);
  }

  /** Removes a member. In a list, that is always the last item. */
  remove(depth: number, index: number): void {
    const { live, key } = this.#turnTo(depth, index);
    if (!Object.hasOwn(live, key)) return;
    if (Array.isArray(live)) live.length = index;
    else delete live[key];
    this.#mayBeSame = true;
    this.#changedDepth = depth;
  }

  /**
   * Shows `value`, from a full repair. Returns `true` if it differs from the built one, as parts of it are then kept.
   */
  settle(value: unknown): boolean {
    const built = this.#builtSnapshot();
    const shared = share(built, value);
    this.#settled = Object.is(shared, built) ? undefined : { value: share(this.#settled?.value, shared) };
    return this.#settled !== undefined;
  }

  unsettle(): void {
    this.#settled = undefined;
  }

  #at(depth: number): Open {
    return this.#open[depth] as Open;
  }

  /** Closes the containers deeper than `depth`, and returns the one at that depth. */
  #turnTo(depth: number, index: number): Open {
    for (let inner = this.#open.length - 1; inner > depth; inner -= 1) {
      const { live, copy } = this.#open.pop() as Open;
      const outer = this.#at(inner - 1);
      const isTouched = inner <= this.#changedDepth;
      if (isTouched) this.#mayBeSame &&= isEqual(copy, live);
      // Keep the last snapshot's copy of an unchanged container, so that later snapshots share it.
      if (!isTouched || this.#mayBeSame) put(outer.live, outer.key, copy);
    }
    this.#changedDepth = Math.min(this.#changedDepth, depth);
    const container = this.#at(depth);
    if (container.isList) container.key = index;
    return container;
  }

  #builtSnapshot(): unknown {
    for (; this.#changedDepth > 0; this.#changedDepth -= 1) {
      const container = this.#at(this.#changedDepth);
      const { live, isList, key } = container;
      const copy = (isList ? (live as unknown as unknown[]).slice() : { ...live }) as Container;
      const inner = this.#open[this.#changedDepth + 1];
      if (inner) put(copy, key, inner.copy);
      this.#mayBeSame &&= isEqual(container.copy, copy);
      if (!this.#mayBeSame) container.copy = copy;
    }
    this.#mayBeSame = false;
    return this.#open[1]?.copy ?? this.#at(0).live[0];
  }
}

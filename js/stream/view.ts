// The value so far, kept up by Rust's changes: see `src/repair/stream/changes.rs`.
import { dateOf } from "../wasm/revive.js";
import { type Container, ownMember, put, share } from "./share.js";

type Key = string | number;

export type Change =
  | [kind: "set" | "open", container: number, key: Key, value: unknown]
  | [kind: "date" | "bigint", container: number, key: Key, text: string]
  | [kind: "remove", container: number, key: Key]
  | [kind: "append", text: string]
  | [kind: "settle"]
  | [kind: "unsettle"]
  | [kind: "plain"];

interface Node {
  live: Container;
  parent?: Node;
  key: Key;
  /** How many members it has had, which is about what a copy costs. */
  width: number;
  /** As the last snapshot has it, and the members that have changed since. */
  copy?: Container;
  changed?: Set<Key>;
}

export class View {
  readonly #holder: Node = { live: {}, key: 0, width: 0 };
  readonly #nodes = [this.#holder];
  readonly #nodeOf = new Map<unknown, Node>();
  /** Where the string is that text is appended to. */
  #last = this.#holder;
  #lastKey: Key = 0;
  /** A whole repair's value, where that differs from what was built up. */
  #settled?: { value: unknown };
  /** How many members the next snapshot has to copy. */
  snapshotCost = 0;

  get live(): unknown {
    return this.#settled ? this.#settled.value : this.#holder.live[0];
  }

  snapshot(): unknown {
    return this.#settled ? this.#settled.value : this.#builtSnapshot();
  }

  apply(change: Exclude<Change, [kind: "settle"] | [kind: "plain"]>): void {
    if (change[0] === "append") this.append(change[1]);
    else if (change[0] === "unsettle") this.#settled = undefined;
    else if (change[0] === "remove") this.#remove(this.#nodes[change[1]] as Node, change[2]);
    else this.#set(change[0], this.#nodes[change[1]] as Node, change[2], change[3]);
  }

  append(text: string): void {
    put(this.#last.live, this.#lastKey, this.#last.live[this.#lastKey] + text);
    this.#touch(this.#last, this.#lastKey);
  }

  settle(value: unknown): void {
    const built = this.#builtSnapshot();
    const shared = share(built, value);
    this.#settled = Object.is(shared, built) ? undefined : { value: share(this.#settled?.value, shared) };
  }

  #set(kind: Change[0], node: Node, key: Key, given: unknown): void {
    const value = kind === "date" ? dateOf(String(given)) : kind === "bigint" ? BigInt(String(given)) : given;
    if (kind === "open") {
      const child = { live: value as Container, parent: node, key, width: 0 };
      this.#nodes.push(child);
      this.#nodeOf.set(value, child);
    }
    this.#last = node;
    this.#lastKey = key;
    const before = ownMember(node.live, key);
    if (kind !== "open" && Object.is(share(before, value), before)) return;
    if (before === undefined) node.width += 1;
    put(node.live, key, value);
    this.#touch(node, key);
  }

  /** From a list, only ever its last item. */
  #remove(node: Node, key: Key): void {
    if (!Object.hasOwn(node.live, key)) return;
    drop(node.live, key);
    this.#touch(node, key);
  }

  #touch(changed: Node, changedKey: Key): void {
    for (let node: Node | undefined = changed, key = changedKey; node?.copy; key = node.key, node = node.parent) {
      const wasClean = !node.changed;
      node.changed ??= new Set();
      node.changed.add(key);
      if (!wasClean) return;
      this.snapshotCost += node.width;
    }
  }

  #builtSnapshot(): unknown {
    this.snapshotCost = 0;
    return this.#copyOf(this.#holder)[0];
  }

  #copyOf(node: Node): Container {
    const { live, copy: earlier, changed } = node;
    if (earlier && !changed) return earlier;
    const copy = (Array.isArray(live) ? ((earlier ?? []) as unknown[]).slice() : { ...earlier }) as Container;
    let isSame = earlier !== undefined;
    for (const key of changed ?? Object.keys(live)) {
      const value = ownMember(live, key);
      const child = typeof value === "object" && this.#nodeOf.get(value);
      const part = child ? this.#copyOf(child) : value;
      isSame &&= Object.is(part, ownMember(copy, key));
      if (part === undefined) drop(copy, key);
      else put(copy, key, part);
    }
    node.changed = undefined;
    node.copy = earlier && isSame ? earlier : copy;
    return node.copy;
  }
}

function drop(container: Container, key: Key): void {
  if (Array.isArray(container)) container.length = Math.min(container.length, Number(key));
  else delete container[key];
}

/** A JSON Schema under construction. Wherever it has a sub-schema, a `Slot` may stand in. */
export type Guide = boolean | Keywords | Slot;
export type Keywords = Record<string, unknown>;

/** Says what one node of a library's schema accepts, and calls `visit` for the nodes inside it. */
export type Describe<Node> = (node: Node, visit: Visit<Node>) => Guide;
/** Returns the guide of an inner node. Pass `describe` where the node behaves differently than elsewhere. */
export type Visit<Node> = (node: Node, describe?: Describe<Node>) => Guide;
/** Returns a node's description. Only the schema that is shown to a model includes descriptions. */
export type DescriptionOf = (node: unknown) => string | undefined;

// A lazy schema can build new nodes for ever. What lies past these bounds is left to the validator.
const MAX_NODES = 10_000;
const MAX_DEPTH = 128;
/** A deep guide moves into `$defs` at this interval, which keeps its text within a JSON parser's nesting limit. */
const MAX_INLINE_DEPTH = 32;

/** A placeholder for one node's guide. Whether it is written inline or as a `$ref` is known only after the walk. */
class Slot {
  guide: Guide = true;
  readonly children: Slot[] = [];
  depth = Number.POSITIVE_INFINITY;
  uses = 0;
  ref: string | undefined;

  /** Follows wrappers that add nothing, such as `optional` and `lazy`, to the slot that has the keywords. */
  get target(): Slot {
    const passed = new Set<Slot>();
    let slot: Slot = this;
    while (slot.guide instanceof Slot && !passed.has(slot)) {
      passed.add(slot);
      slot = slot.guide;
    }
    // A lazy schema that refers only to itself accepts anything.
    if (slot.guide instanceof Slot) slot.guide = true;
    return slot;
  }

  toJSON(): Guide {
    const { ref, guide } = this.target;
    return ref ? { $ref: ref } : guide;
  }
}

/** Describes each node once, breadth first so that a bound cuts off only the deepest, and returns JSON text. */
export function buildGuide<Node>(rootNode: Node, describeNode: Describe<Node>, descriptionOf?: DescriptionOf): string {
  const known = new Map<Describe<Node>, Map<Node, Slot>>();
  const queue: { slot: Slot; node: Node; describe: Describe<Node> }[] = [];

  function slotFor(node: Node, describe = describeNode): Slot {
    const slots = known.get(describe) ?? new Map<Node, Slot>();
    known.set(describe, slots);
    let slot = slots.get(node);
    if (!slot) {
      slot = new Slot();
      slots.set(node, slot);
      if (queue.length < MAX_NODES) queue.push({ slot, node, describe });
    }
    return slot;
  }

  const root = slotFor(rootNode);
  root.depth = 0;
  for (const { slot, node, describe } of queue) {
    if (slot.depth > MAX_DEPTH) continue;
    slot.guide = describe(node, (childNode, describeChild) => {
      const child = slotFor(childNode, describeChild);
      slot.children.push(child);
      return child;
    });
    const description = descriptionOf?.(node);
    if (description) slot.guide = { allOf: [slot.guide], description };
    const childDepth = slot.guide instanceof Slot ? slot.depth : slot.depth + 1;
    for (const child of slot.children) child.depth = Math.min(child.depth, childDepth);
  }

  const containers = queue.map(({ slot }) => slot).filter(isContainer);
  return write(root.target, containers);
}

function isContainer({ guide, children }: Slot): boolean {
  return children.length > 0 && typeof guide === "object" && !(guide instanceof Slot);
}

function write(root: Slot, containers: Slot[]): string {
  for (const { children } of containers) for (const child of children) child.target.uses++;

  const definitions: [string, Guide][] = [];
  for (const slot of containers) {
    if (slot === root) {
      slot.ref = "#";
    } else if (slot.uses > 1 || slot.depth % MAX_INLINE_DEPTH === 0) {
      const name = `s${definitions.length}`;
      slot.ref = `#/$defs/${name}`;
      definitions.push([name, slot.guide]);
    }
  }
  if (definitions.length === 0) return JSON.stringify(root.guide);
  return JSON.stringify({ ...(root.guide as Keywords), $defs: Object.fromEntries(definitions) });
}

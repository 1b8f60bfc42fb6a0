const LOAD = Symbol("lazy fields");

/** Node's hook for printing an object. Without it, `console.log` would show each lazy field as `[Getter]`. */
const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const AS_PLAIN_OBJECT: PropertyDescriptor = {
  value(this: object) {
    return { ...this };
  },
};

export function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

/**
 * Makes a function that gives an object the fields `names`, which are loaded when first read. They are own and
 * enumerable, so they survive a spread and `JSON.stringify`, and their accessors are shared, so they are cheap to add.
 */
export function lazyFields<Fields extends object>(names: (keyof Fields)[]) {
  type Lazy = { [LOAD]: () => Fields };
  const accessors = names.map((name): [keyof Fields, PropertyDescriptor] => [
    name,
    {
      enumerable: true,
      configurable: true,
      get(this: Lazy) {
        return this[LOAD]()[name];
      },
      set(this: Lazy, value: Fields[typeof name]) {
        this[LOAD]()[name] = value;
      },
    },
  ]);
  return <Target extends object>(target: Target, load: () => Fields): Target & Fields => {
    Object.defineProperty(target, LOAD, { value: once(load) });
    for (const [name, accessor] of accessors) Object.defineProperty(target, name, accessor);
    return Object.defineProperty(target, INSPECT, AS_PLAIN_OBJECT) as Target & Fields;
  };
}

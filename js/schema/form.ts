// A `Form` describes one node of a Zod 3, Zod 4 or Valibot schema in common terms. Each library's adapter maps its
// nodes to forms, and this file builds the guide (a JSON Schema for repair) from them.
import { buildGuide, type Describe, type DescriptionOf, type Guide, type Keywords } from "./guide-builder.js";
import { arrayOf, BEHIND, type Check, isPortable, literals, numberOf, STRIP, stringOf } from "./keywords.js";

type Checks = (Check | undefined)[];
/** What happens to unlisted keys or items: they must fit a node, pass (`true`), fail (`false`), or are stripped. */
type Rest<Node> = Node | boolean | "strip";

/** Set on a record that accepts any value under keys that fail its key schema. `own` matches the keys that pass it. */
export type OtherKeys = { own?: RegExp };

export type FormOf<Node> = (node: Node) => Form<Node>;
export type Form<Node> = {
  /** Overrides whether the value may be absent. A list means that it may be if any of these nodes allows that. */
  absence?: boolean | readonly Node[];
  /** Reads the inner nodes where they behave differently than on their own, as in Zod's intersections. */
  formOfInner?: FormOf<Node>;
  /** For a library that has a rule of its own on which members may be left out. */
  isOptional?(member: Node): boolean;
} & (
  | { kind: "any" }
  | { kind: "scalar"; guide: Keywords }
  | { kind: "string" | "number"; checks: Checks }
  | { kind: "values"; values: readonly unknown[] }
  | { kind: "array"; item: Node; checks: Checks }
  | { kind: "tuple"; items: readonly Node[]; rest: Rest<Node> }
  | { kind: "object"; shape: Record<string, Node>; rest: Rest<Node> }
  | { kind: "record"; key: Node; value: Node; neededKeys?: readonly unknown[]; otherKeys?: OtherKeys }
  | { kind: "union" | "intersection"; options: readonly Node[] }
  // A wrapper hands its input to `inner` unchanged. A preprocess step takes any value, and `inner` gets its result.
  | { kind: "wrapper" | "nullable" | "preprocess"; inner: Node }
);

/** How many wrappers and unions to search to learn whether a key is optional. Past that, it is assumed to be. */
const MAX_ABSENCE_NODES = 256;

export function guideFromForms<Node extends object>(root: Node, formOf: FormOf<Node>, descriptionOf?: DescriptionOf) {
  // Keep one function per reader, since the builder uses its identity to recognise a node that it has seen.
  const describers = new Map<FormOf<Node>, Describe<Node>>();
  function describerFor(read: FormOf<Node>): Describe<Node> {
    const describe: Describe<Node> =
      describers.get(read) ??
      ((node, visit) => {
        const form = read(node);
        return guideOf(form, formOf, (inner) => visit(inner, describerFor(form.formOfInner ?? formOf)));
      });
    describers.set(read, describe);
    return describe;
  }
  return buildGuide(root, describerFor(formOf), descriptionOf);
}

function guideOf<Node extends object>(form: Form<Node>, formOf: FormOf<Node>, visit: (node: Node) => Guide): Guide {
  const isRequired = (node: Node) => !(form.isOptional?.(node) ?? mayBeAbsent(node, formOf));
  const restOf = (rest: Rest<Node>) => (typeof rest === "object" ? visit(rest) : rest === true);
  const objectOf = (members: [string, Node][], rest: Rest<Node>, needs = isRequired): Keywords => {
    const required = members.flatMap(([key, node]) => (needs(node) ? [key] : []));
    return {
      type: "object",
      // `fromEntries` defines `__proto__` as a key, where an assignment would set the prototype.
      properties: members.length > 0 ? Object.fromEntries(members.map(([key, it]) => [key, visit(it)])) : undefined,
      required: required.length > 0 ? required : undefined,
      ...(rest === "strip" ? { [STRIP]: true } : { additionalProperties: restOf(rest) }),
    };
  };
  switch (form.kind) {
    case "any":
      return true;
    case "scalar":
      return form.guide;
    case "string":
      return stringOf(form.checks);
    case "number":
      return numberOf(form.checks);
    case "values":
      return literals(form.values);
    case "array":
      return arrayOf(visit(form.item), form.checks);
    case "tuple":
      return {
        type: "array",
        prefixItems: form.items.length > 0 ? form.items.map(visit) : undefined,
        items: restOf(form.rest),
        [STRIP]: form.rest === "strip" || undefined,
        minItems: form.items.findLastIndex(isRequired) + 1 || undefined,
      };
    case "object":
      return objectOf(Object.entries(form.shape), form.rest);
    case "record": {
      const keys = form.neededKeys ? keysAmong(form.neededKeys) : listedKeys(form.key, formOf);
      const members = Array.from(new Set(keys), (key): [string, Node] => [key, form.value]);
      const rest = form.otherKeys !== undefined || (!keys && form.value);
      const own = form.otherKeys?.own;
      return {
        ...objectOf(members, rest, form.neededKeys ? isRequired : () => false),
        patternProperties: !keys && isPortable(own) ? { [own.source]: visit(form.value) } : undefined,
      };
    }
    case "union":
    case "intersection":
      return form.options.length > 0 && { [form.kind === "union" ? "anyOf" : "allOf"]: form.options.map(visit) };
    case "wrapper":
      return visit(form.inner);
    case "nullable":
      return { anyOf: [visit(form.inner), { type: "null" }] };
    case "preprocess":
      return { [BEHIND]: visit(form.inner) };
  }
}

function mayBeAbsent<Node>(start: Node, formOf: FormOf<Node>): boolean {
  const nodes = new Set([start]);
  for (const node of nodes) {
    const absence = absenceOf(formOf(node));
    if (absence === true || nodes.size > MAX_ABSENCE_NODES) return true;
    for (const next of absence || []) nodes.add(next);
  }
  return false;
}

function absenceOf<Node>(form: Form<Node>): boolean | readonly Node[] {
  if (form.absence !== undefined) return form.absence;
  if (form.kind === "any" || form.kind === "preprocess") return true;
  if (form.kind === "values") return form.values.includes(undefined);
  return "inner" in form ? [form.inner] : "options" in form && form.options;
}

/** The keys that a record takes, where they can be listed. */
function listedKeys<Node>(node: Node, formOf: FormOf<Node>): string[] | undefined {
  const form = formOf(node);
  if (form.kind === "values") return keysAmong(form.values);
  const lists = form.kind === "union" ? form.options.map((option) => listedKeys(option, formOf)) : [undefined];
  return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

function keysAmong(values: readonly unknown[]): string[] {
  return values.filter((key) => /^(string|number)$/.test(typeof key)).map(String);
}

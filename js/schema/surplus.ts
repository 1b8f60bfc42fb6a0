// Finding the keys and items that stand behind a preprocess step, and that the schema there has no place for.
import { isPlainObject } from "../arguments.js";
import { BEHIND } from "./keywords.js";
import type { Path } from "./verdict.js";

/** A derived guide, as parsed from its text. */
interface GuideNode {
  type?: unknown;
  $ref?: string;
  $defs?: Record<string, Guide>;
  anyOf?: Guide[];
  allOf?: Guide[];
  properties?: Record<string, Guide>;
  required?: string[];
  additionalProperties?: Guide;
  prefixItems?: Guide[];
  items?: Guide;
  [BEHIND]?: Guide;
}
type Guide = GuideNode | boolean;

export type Member = [key: string | number, value: unknown];

/** An object or a list with such members. They are copied, because a step may change its input in place. */
export interface Surplus {
  path: Path;
  declared: Member[];
  undeclared: Member[];
  /** The keys that the schema requires. */
  required: string[];
}

export function membersOf(value: unknown): Member[] {
  if (Array.isArray(value)) return [...value.entries()];
  return isPlainObject(value) ? Object.entries(value) : [];
}

/** The guide, if an object or a list can stand behind one of its steps. Most steps make a scalar, and need no search. */
export function guideWithHiddenContainers(text: string): GuideNode | undefined {
  if (!text.includes(BEHIND)) return undefined;
  const hidden: Guide[] = [];
  const root: GuideNode = JSON.parse(text, (key, value: Guide) => {
    if (key === BEHIND) hidden.push(value);
    return value;
  });
  const hasContainer = expand(root, hidden, { entersSteps: true }).some(
    ({ type }) => type === "object" || type === "array",
  );
  return hasContainer ? root : undefined;
}

export function findSurplus(root: GuideNode, input: unknown): Surplus[] {
  const found: Surplus[] = [];
  const path: Path = [];

  /** `before` are the guides that apply to `value` outside every step, and `behind` those behind one. */
  function visit(value: unknown, before: Guide[], behind: Guide[]): void {
    if (typeof value !== "object" || value === null) return;
    const type = Array.isArray(value) ? "array" : "object";
    const outer = expand(root, before, { entersSteps: false });
    const inner = expand(root, [...behind, ...outer.flatMap((guide) => guide[BEHIND] ?? [])], { entersSteps: true });
    const [open, hidden] = [outer.filter((it) => it.type === type), inner.filter((it) => it.type === type)];
    const all = [...open, ...hidden];
    if (all.length === 0) return;

    const required = hidden[0]?.required?.filter((key) => all.every((guide) => guide.required?.includes(key))) ?? [];
    const surplus: Surplus = { path: [], declared: [], undeclared: [], required };
    for (const [key, member] of membersOf(value)) {
      const [next, nextHidden] = [guidesUnder(open, key), guidesUnder(hidden, key)];
      surplus[next.length + nextHidden.length > 0 ? "declared" : "undeclared"].push([key, member]);
      path.push(key);
      visit(member, next, nextHidden);
      path.pop();
    }
    if (hidden.length > 0 && surplus.undeclared.length > 0) found.push({ ...surplus, path: [...path] });
  }

  visit(input, [root], []);
  return found;
}

/** Every guide that may apply to the same value as `guides`. */
function expand(root: GuideNode, guides: Guide[], { entersSteps }: { entersSteps: boolean }): GuideNode[] {
  const all = new Set(guides);
  for (const guide of all) {
    if (typeof guide === "boolean") continue;
    const target = guide.$ref === "#" ? root : root.$defs?.[guide.$ref?.replace("#/$defs/", "") ?? ""];
    for (const next of [target, guide.anyOf, guide.allOf, entersSteps && guide[BEHIND]].flat()) if (next) all.add(next);
  }
  return [...all].filter((guide) => typeof guide === "object");
}

/** One for each of `guides` that has a place for `key`. */
function guidesUnder(guides: GuideNode[], key: string | number): Guide[] {
  return guides.flatMap(({ properties = {}, additionalProperties, prefixItems, items }) => {
    if (typeof key === "number") return (prefixItems?.[key] ?? items) || [];
    return (Object.hasOwn(properties, key) ? properties[key] : additionalProperties) || [];
  });
}

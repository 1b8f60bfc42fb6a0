// Helpers for reading a parsed guide: the JSON Schema that llmend derives from a library's schema.
import { BEHIND } from "./keywords.js";

export interface GuideNode {
  type?: unknown;
  const?: unknown;
  enum?: unknown[];
  $ref?: string;
  $defs?: Record<string, Guide>;
  anyOf?: Guide[];
  allOf?: Guide[];
  properties?: Record<string, Guide>;
  required?: string[];
  additionalProperties?: Guide;
  prefixItems?: Guide[];
  items?: Guide;
  minItems?: number;
  maxItems?: number;
  [BEHIND]?: Guide;
}
export type Guide = GuideNode | boolean;

/** Follows `$ref`, `anyOf` and `allOf`, to list every guide that may apply to the same value as `guides`. */
export function expand(root: GuideNode, guides: Guide[], { entersSteps }: { entersSteps: boolean }): Guide[] {
  const all = new Set(guides);
  for (const guide of all) {
    if (typeof guide === "boolean") continue;
    const target = guide.$ref === "#" ? root : root.$defs?.[guide.$ref?.replace("#/$defs/", "") ?? ""];
    for (const next of [target, guide.anyOf, guide.allOf, entersSteps && guide[BEHIND]].flat()) if (next) all.add(next);
  }
  return [...all];
}

export const isNode = (guide: Guide | undefined) => typeof guide === "object";

/** Returns the guide for the member at `key`, or `false` if `guide` does not allow that member. */
export function guideUnder(guide: GuideNode, key: string | number): Guide {
  const { properties, additionalProperties, prefixItems, items } = guide;
  if (typeof key === "number") return prefixItems?.[key] ?? items ?? false;
  return (properties && Object.hasOwn(properties, key) ? properties[key] : additionalProperties) ?? false;
}

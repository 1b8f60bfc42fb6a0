// Samples a few items from across the long lists of a large value, to learn cheaply where its errors begin.
import { isPlainObject } from "../arguments.js";
import { expand, type Guide, type GuideNode, guideUnder, isNode } from "./derived.js";
import { BEHIND } from "./keywords.js";

/** Roughly how many values a sample holds in all, and how many of those each sampled item may use. */
const [BUDGET, ITEM_BUDGET] = [2048, 8];

/** A list or an object that is certain to be checked, unchanged, by one known schema. */
export interface Part {
  value: Record<string | number, unknown>;
  guide: GuideNode;
  /** The keys, if the value is an object. */
  keys?: string[];
  length: number;
  /** Whether it is a list or a record, whose items are each checked separately by the same schema. */
  isList: boolean;
  /** The sample takes one item in every `stride`. */
  stride: number;
  /** The sampled items, by their key or index in the sample. Each has its position in `value`, and its own part. */
  sampled: Map<string, { place: number; part?: Part }>;
}

export const keyAt = ({ keys }: Part, place: number) => keys?.[place] ?? place;

export function partOf(root: GuideNode, value: unknown, own: Guide = root, budget = BUDGET): Part | undefined {
  const guide = budget >= 1 && soleGuide(root, own, value);
  if (!guide) return undefined;
  const keys = Array.isArray(value) ? undefined : Object.keys(value as object);
  const { length } = keys ?? (value as unknown[]);
  const isList = keys ? !guide.properties && isNode(guide.additionalProperties) : !guide.prefixItems;
  const stride = isList ? Math.ceil(length / Math.ceil(budget / ITEM_BUDGET)) : 1;
  const part: Part = { value: value as Part["value"], guide, keys, length, isList, stride, sampled: new Map() };
  const sharers = isList ? length / stride : Object.values(part.value).filter((it) => typeof it === "object").length;
  const share = budget / sharers;
  for (let place = 0; place < length; place += stride) {
    const key = keyAt(part, place);
    const inner = partOf(root, part.value[key], guideUnder(guide, key), share);
    part.sampled.set(keys ? String(key) : String(place / stride), { place, part: inner });
  }
  return part;
}

/** The one guide that applies to a container. There is none behind a preprocess step, or in a union with no tag. */
function soleGuide(root: GuideNode, guide: Guide, value: unknown): GuideNode | undefined {
  if (!Array.isArray(value) && !isPlainObject(value)) return undefined;
  const all = expand(root, [guide], { entersSteps: false });
  const isOpen = (it: Guide) => (isNode(it) ? BEHIND in it || Array.isArray(it.type) : it);
  const type = Array.isArray(value) ? "array" : "object";
  const typed = all.filter(isNode).filter((it) => it.type === type);
  const tagged = typed.length > 1 ? typed.filter((it) => hasTagsOf(it, value as Part["value"])) : typed;
  return tagged.length === 1 && !all.some(isOpen) ? tagged[0] : undefined;
}

/** Whether the object has the guide's required tags. An optional tag may have a fallback, so it is not compared. */
function hasTagsOf({ required = [], properties = {} }: GuideNode, object: Part["value"]): boolean {
  return required.every((key) => {
    const tag = properties[key];
    return !isNode(tag) || !("const" in tag) || tag.const === object[key];
  });
}

export function isThinned(part: Part): boolean {
  return part.stride > 1 || [...part.sampled.values()].some((item) => item.part && isThinned(item.part));
}

export function sampleOf(part: Part): unknown {
  const entries = Array.from(part.sampled, ([step, item]) => {
    return [step, item.part ? sampleOf(item.part) : part.value[keyAt(part, item.place)]] as const;
  });
  return part.keys ? Object.fromEntries(entries) : entries.map(([, item]) => item);
}

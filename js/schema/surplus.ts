// Finds "surplus": keys and items that go into a preprocess step, and that the schema after the step does not declare.
import { isPlainObject } from "../arguments.js";
import { expand, type Guide, type GuideNode, guideUnder, isNode } from "./derived.js";
import { BEHIND } from "./keywords.js";
import type { Path } from "./verdict.js";

export type Member = [key: string | number, value: unknown];

/** An object or a list that has surplus members. They are copied, because a step may modify its input. */
export interface Surplus extends Trail {
  members: object;
  choice: Choice;
}

/** A value's location, as a linked list, so that the items of a long list share the path to that list. */
interface Trail {
  parent?: Trail;
  key: string | number;
}

export function pathOf({ parent, key }: Trail): Path {
  if (!parent) return [];
  const path = pathOf(parent);
  path.push(key);
  return path;
}

export function membersOf(value: unknown): Member[] {
  if (Array.isArray(value)) return [...value.entries()];
  return isPlainObject(value) ? Object.entries(value) : [];
}

/** Parses the guide if some preprocess step leads to an object or a list. Most lead to a scalar, and need no search. */
export function guideWithHiddenContainers(text: string): GuideNode | undefined {
  if (!text.includes(BEHIND)) return undefined;
  const hidden: Guide[] = [];
  const root: GuideNode = JSON.parse(text, (key, value: Guide) => {
    if (key === BEHIND) hidden.push(value);
    return value;
  });
  const hasContainer = expand(root, hidden, { entersSteps: true }).some(
    (guide) => isNode(guide) && (guide.type === "object" || guide.type === "array"),
  );
  return hasContainer ? root : undefined;
}

export function findSurplus(root: GuideNode, input: unknown): Surplus[] {
  const found: Surplus[] = [];

  function visit(value: unknown, place: Place, trail: Trail): void {
    if (typeof value !== "object" || value === null) return;
    const choice = place[Array.isArray(value) ? "array" : "object"];
    if (choice.isEmpty) return;
    const keys = Array.isArray(value) ? value.keys() : isPlainObject(value) ? Object.keys(value) : [];
    let hasSurplus = false;
    for (const key of keys) {
      const inner = choice.under(key);
      hasSurplus ||= choice.isHidden && !inner.isDeclared;
      visit((value as Record<string | number, unknown>)[key], inner, { parent: trail, key });
    }
    if (!hasSurplus) return;
    const members = Array.isArray(value) ? value.slice() : { ...value };
    found.push({ parent: trail.parent, key: trail.key, members, choice });
  }

  visit(input, placeOf(root, [root], []), { key: "" });
  return found;
}

/** What the guides say about one location. It is computed once, however many values are there. */
interface Place {
  isDeclared: boolean;
  array: Choice;
  object: Choice;
}

/** The guides of a place that take one type of container. */
interface Choice {
  isEmpty: boolean;
  /** Whether one of the guides comes after a preprocess step. */
  isHidden: boolean;
  /** The keys that all of them require. */
  required: string[];
  under(key: string | number): Place;
}

/** `before` are the guides that apply outside any preprocess step, and `behind` are those that follow one. */
function placeOf(root: GuideNode, before: Guide[], behind: Guide[]): Place {
  const outer = expand(root, before, { entersSteps: false }).filter(isNode);
  const steps = outer.flatMap((guide) => guide[BEHIND] ?? []);
  const inner = expand(root, [...behind, ...steps], { entersSteps: true }).filter(isNode);
  const choiceOf = (type: string) => {
    const [open = [], hidden = []] = [outer, inner].map((guides) => guides.filter((it) => it.type === type));
    return choiceAmong(root, open, hidden);
  };
  return { isDeclared: before.length + behind.length > 0, array: choiceOf("array"), object: choiceOf("object") };
}

function choiceAmong(root: GuideNode, open: GuideNode[], hidden: GuideNode[]): Choice {
  const all = [...open, ...hidden];
  const requiredSets = all.map((guide) => new Set(guide.required));
  const named = new Set(
    all.flatMap(({ properties = {}, prefixItems = [] }) => [...Object.keys(properties), ...prefixItems.keys()]),
  );
  // All the keys that no guide names share one place.
  const places = new Map<string | number | undefined, Place>();
  return {
    isEmpty: all.length === 0,
    isHidden: hidden.length > 0,
    required: hidden[0]?.required?.filter((key) => requiredSets.every((keys) => keys.has(key))) ?? [],
    under(key) {
      const name = named.has(key) ? key : undefined;
      const guidesUnder = (guides: GuideNode[]) => guides.flatMap((guide) => guideUnder(guide, key) || []);
      const place = places.get(name) ?? placeOf(root, guidesUnder(open), guidesUnder(hidden));
      places.set(name, place);
      return place;
    },
  };
}

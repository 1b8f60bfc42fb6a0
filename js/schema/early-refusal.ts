// Rejects a large invalid value without validating all of it.
//
// A library makes an issue for every error, which for `[{},{},…]` takes hundreds of times the memory of the text,
// though only the first thousand are reported. So a sample is validated first, to find where the errors begin. Then a
// growing excerpt (the value with its lists cut short) is validated, until it has a thousand errors. Only the library's
// own issues lead to a rejection, so a value that it would accept is always validated whole.
import type { Objection } from "../wasm/protocol.js";
import { isThinned, keyAt, type Part, partOf, sampleOf } from "./sample.js";
import { MAX_FIELD_ERRORS, type Validator, type Verdict } from "./verdict.js";

/** Below this length, a text's issues take too little memory to matter. */
const LARGE_TEXT = 64 * 1024;

/** Picks the validator for the value of `json`. `isMisfit` means that the value is known not to fit its guide. */
export function validatorFor(validator: Validator, json: string, isMisfit = false): Validator {
  return json.length < LARGE_TEXT ? validator : (validator.forLarge?.(isMisfit) ?? validator);
}

/** What a schema does that its guide does not show. */
export interface Traits {
  /** Whether the schema has refinements, transforms or other functions that the user wrote. */
  runsCode: boolean;
  /** Whether the schema has a fallback or a coercion, and so may accept a value that does not fit its guide. */
  takesMisfits: boolean;
}

/**
 * Adds early refusal to a validator. The user's refinements may keep state, or compare an item with others that an
 * excerpt lacks. So they see a sample only if the value is sure to be refused, and their objections to it are ignored.
 */
export function refusingEarly(validator: Validator, guideText: string, traits: () => Traits): Validator {
  const forLarge = (isMisfit: boolean): Validator => {
    const { runsCode, takesMisfits } = traits();
    if (runsCode && (takesMisfits || !isMisfit)) return validator;
    const faultsIn = (verdict: Verdict) => objectionsIn(verdict).filter(({ rule }) => !runsCode || rule !== "other");
    // The user's code may modify its input, so it gets a copy. If it throws on an excerpt, the whole value is checked.
    const copy = (excerpt: unknown) => (runsCode ? structuredClone(excerpt) : excerpt);
    return {
      validate(value) {
        const search = refusal(partOf(JSON.parse(guideText), value), faultsIn);
        let next = search.next();
        try {
          while (!next.done) next = search.next(validator.validate(copy(next.value)));
        } catch {}
        return (next.done && next.value) || validator.validate(value);
      },
      async validateAsync(value) {
        const search = refusal(partOf(JSON.parse(guideText), value), faultsIn);
        let next = search.next();
        try {
          while (!next.done) next = search.next(await validator.validateAsync(copy(next.value)));
        } catch {}
        return (next.done && next.value) || validator.validateAsync(value);
      },
    };
  };
  return { ...validator, forLarge };
}

/** A part in which the sample had a fault. */
interface Suspect {
  part: Part;
  /** The index of the first item with an error. `count` is how many items the excerpt keeps from there on. */
  from: number;
  count: number;
  /** The suspects inside this one, by their keys in the value. */
  inner: Map<string, Suspect & { place: number }>;
  /** How many objections the last excerpt had inside it. */
  faults: number;
}

const objectionsIn = (verdict: Verdict) => ("objections" in verdict ? verdict.objections : []);

/** Yields each excerpt to validate. Returns the refusal, or `undefined` if the whole value must be validated. */
function* refusal(
  root: Part | undefined,
  faultsIn: typeof objectionsIn,
): Generator<unknown, Verdict | undefined, Verdict> {
  if (!root || !isThinned(root)) return undefined;
  const suspect = suspectOf(root);
  for (const objection of faultsIn(yield sampleOf(root))) noteSampled(suspect, objection);

  for (let cuts = cutsIn(suspect); cuts.length > 0; cuts = cutsIn(suspect)) {
    const verdict = yield excerptOf(suspect);
    for (const objection of faultsIn(verdict)) countFault(suspect, objection);
    const short = cuts.filter(({ faults }) => faults < MAX_FIELD_ERRORS);
    if (short.length === 0 && "objections" in verdict) return { ...verdict, untouched: root.value };
    for (const cut of short) cut.count *= Math.min(16, Math.ceil((MAX_FIELD_ERRORS + 100) / cut.faults));
  }
  return undefined;
}

function suspectOf(part: Part): Suspect {
  return { part, from: Number.POSITIVE_INFINITY, count: 1, inner: new Map(), faults: 0 };
}

function noteSampled(root: Suspect, { steps }: Objection): void {
  let suspect = root;
  for (const step of steps) {
    const { place, part } = suspect.part.sampled.get(step) ?? {};
    if (place === undefined) return;
    suspect.from = Math.min(suspect.from, place);
    if (!part) return;
    const key = String(keyAt(suspect.part, place));
    const inner = suspect.inner.get(key) ?? { ...suspectOf(part), place };
    suspect.inner.set(key, inner);
    suspect = inner;
  }
}

function countFault(root: Suspect, { steps }: Objection): void {
  let suspect: Suspect | undefined = root;
  for (const step of steps) {
    if (suspect) suspect.faults += 1;
    suspect = suspect?.inner.get(step);
  }
}

/** How many items the excerpt keeps. It breaks `minItems` or `maxItems` only if the whole list does. */
function keptOf({ part: { isList, length, guide }, from, count }: Suspect): number {
  const { minItems = 0, maxItems = length } = guide;
  return isList ? Math.min(length, Math.max(from + count, minItems, length > maxItems ? maxItems + 1 : 0)) : length;
}

const keptInner = (suspect: Suspect) => [...suspect.inner.values()].filter(({ place }) => place < keptOf(suspect));

function cutsIn(suspect: Suspect): Suspect[] {
  return [...(keptOf(suspect) < suspect.part.length ? [suspect] : []), ...keptInner(suspect).flatMap(cutsIn)];
}

function excerptOf(suspect: Suspect): unknown {
  const { part } = suspect;
  suspect.faults = 0;
  const items = Array.from({ length: keptOf(suspect) }, (_, place) => part.value[keyAt(part, place)]);
  for (const inner of keptInner(suspect)) items[inner.place] = excerptOf(inner);
  return part.keys ? Object.fromEntries(items.map((item, place) => [keyAt(part, place), item])) : items;
}

// Refusing a large value by the start of its faulty lists.
//
// A library makes an issue for every fault, which for `[{},{},…]` is hundreds of times the size of the text. Only the
// first thousand are reported. So a list is cut short once its start has that many, which the rest cannot take back.
// The library's own issues decide that, so whatever it would accept is handed to it whole.
import type { Objection } from "../wasm/protocol.js";
import { isThinned, keyAt, type Part, partOf, sampleOf } from "./sample.js";
import { MAX_FIELD_ERRORS, type Validator, type Verdict } from "./verdict.js";

/** The issues of a shorter text do no harm. */
const LARGE_TEXT = 64 * 1024;

/** The validator for the value of `json`. `isMisfit` says that the value is known not to fit its guide. */
export function validatorFor(validator: Validator, json: string, isMisfit = false): Validator {
  return json.length < LARGE_TEXT ? validator : (validator.forLarge?.(isMisfit) ?? validator);
}

/** What a schema does that its guide does not show. */
export interface Traits {
  /** It has refinements, transforms or other functions of the caller's. */
  runsCode: boolean;
  /** It has a fallback or a coercion, so it may accept a value that does not fit its guide. */
  takesMisfits: boolean;
}

/**
 * The caller's own code may count or remember what it sees, or compare an item with others that an excerpt lacks. So it
 * is shown a sample only of a value that is sure to be refused, and what it objects to there does not count.
 */
export function refusingEarly(validator: Validator, guideText: string, traits: () => Traits): Validator {
  const forLarge = (isMisfit: boolean): Validator => {
    const { runsCode, takesMisfits } = traits();
    if (runsCode && (takesMisfits || !isMisfit)) return validator;
    const faultsIn = (verdict: Verdict) => objectionsIn(verdict).filter(({ rule }) => !runsCode || rule !== "other");
    // That code may also change its input, or throw on a list that lacks items. The whole value then decides.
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
  /** The place of the first item with a fault, and how many items are kept from there on. */
  from: number;
  count: number;
  /** By their keys in the value. */
  inner: Map<string, Suspect & { place: number }>;
  /** How many objections the last excerpt had inside it. */
  faults: number;
}

const objectionsIn = (verdict: Verdict) => ("objections" in verdict ? verdict.objections : []);

/** Yields each excerpt to validate. Returns nothing if the whole value has to be. */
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

/** How many items are kept. They are too few or too many only if the whole list's are. */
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

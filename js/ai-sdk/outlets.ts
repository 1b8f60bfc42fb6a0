// The two ways to stream a reply's text: as prose, or as repaired JSON. Rust decides how much: see `src/middleware.rs`.
import { StructuredRepairError } from "../errors.js";
import { keepingSurrogates } from "../wasm/surrogates.js";
import { HeldText } from "./held-text.js";
import type { Changes, Reviewer } from "./review.js";
import type { Part, TextPart } from "./types.js";

export interface Outlet {
  /** Takes the next text part, whose text is `delta`, and returns the parts that may be sent now. */
  push(part: TextPart, delta: string): Iterable<Part>;
  /** Returns the remaining parts, once the whole reply has been reviewed. */
  end(written: string, changes: Changes): Iterable<Part>;
  /** Returns the remaining parts, if the stream stops before a review. */
  breakOff(): Iterable<Part>;
  free(): void;
}

/** Sends the text as it was written, up to anything that a review may change. */
export class ProseOutlet implements Outlet {
  readonly #held = new HeldText();
  readonly #gate: ReturnType<Reviewer["gate"]>;
  #sentLength = 0;

  constructor(reviewer: Reviewer) {
    this.#gate = reviewer.gate();
  }

  push(part: TextPart, delta: string): Iterable<Part> {
    const length = delta ? this.#gate.use((it) => it.push(delta)) : 0;
    this.#sentLength += length;
    this.#held.add(part);
    return this.#held.release(length);
  }

  end(_written: string, { text }: Changes): Iterable<Part> {
    return text === null ? this.breakOff() : this.#held.endWith(text.slice(this.#sentLength));
  }

  breakOff(): Iterable<Part> {
    return this.#held.release(Infinity);
  }

  free(): void {
    this.#gate.free();
  }
}

/** Streams the repaired JSON so far. Only `end` closes it, so the SDK cannot mistake a partial value for the answer. */
export class JsonOutlet implements Outlet {
  readonly #held = new HeldText();
  readonly #draft: ReturnType<Reviewer["draft"]>;
  /** Whether everything sent so far is the model's own text, unrepaired. */
  #isAsWritten = true;

  constructor(reviewer: Reviewer) {
    this.#draft = reviewer.draft();
  }

  push(part: TextPart, delta: string): Iterable<Part> {
    const next = this.#draft.use((it) => it.push(delta));
    this.#isAsWritten &&= typeof next === "number";
    if (this.#isAsWritten) this.#held.add(part);
    return typeof next === "number" ? this.#held.release(next) : this.#held.write(next);
  }

  *end(written: string, { text, calls, rescued, refusal }: Changes): Generator<Part> {
    if (text === null && this.#isAsWritten) return yield* this.breakOff();
    const whole = text ?? written;
    const { rest } = keepingSurrogates(whole, (wellFormed) => ({ rest: this.#draft.use((it) => it.rest(wellFormed)) }));
    // If the reply has calls, its text is not the answer, and an error would only keep the calls from running.
    const hasCalls = calls.length + rescued.length > 0;
    yield* this.#held.endWith(rest ?? (hasCalls ? `\n\n${whole}` : ""));
    if (rest !== undefined || hasCalls) return;
    if (refusal === undefined) throw overturned(written, whole);
    yield { type: "error", error: refused(written, refusal) };
  }

  breakOff(): Iterable<Part> {
    return this.#isAsWritten ? this.#held.release(Infinity) : this.#held.endWith("");
  }

  free(): void {
    this.#draft.free();
  }
}

/** The error for a reply that cannot be repaired. The SDK's own error would quote only the partial JSON. */
function refused(originalInput: string, refusal: string): Error {
  const message = `The model's reply cannot be repaired. This prompt asks it for another:\n${refusal}`;
  return new StructuredRepairError(message, "REFUSED_OUTPUT", { originalInput });
}

function overturned(originalInput: string, repaired: string): Error {
  const problem = "The end of the model's reply contradicts the partial output that was already sent";
  const advice = "To wait for the whole reply, pass partialOutput: false to llmendMiddleware";
  return new StructuredRepairError(`${problem}. ${advice}`, "OVERTURNED", { originalInput, repaired });
}

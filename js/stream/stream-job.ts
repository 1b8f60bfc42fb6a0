// A stream repairs its text where a value ends, and again for its result. Both nearly always give the same JSON, and a
// second copy of the value would take as much memory as the result does.
import { Job } from "../repair/job.js";
import type { RepairOutcome } from "../wasm/protocol.js";

/** A value that nobody holds any part of, and its JSON. */
export interface Spare {
  json?: string;
  value?: unknown;
}

export class StreamJob extends Job {
  readonly #spare: Spare;

  constructor(spare: Spare, ...job: ConstructorParameters<typeof Job>) {
    super(...job);
    this.#spare = spare;
  }

  override valueIn(outcome: RepairOutcome): unknown {
    const { json, value } = this.#spare;
    this.#spare.json = this.#spare.value = undefined;
    return json !== undefined && json === this.#jsonIn(outcome) ? value : super.valueIn(outcome);
  }

  /** Gives back what `valueIn` gave, for a later job to use. */
  giveBack(outcome: RepairOutcome, value: unknown): void {
    if (typeof value === "object") Object.assign(this.#spare, { json: this.#jsonIn(outcome), value });
  }

  /** Where dates or bigints are made, the JSON alone does not say what the value is. */
  #jsonIn(outcome: RepairOutcome): string | undefined {
    return outcome.revived?.length ? undefined : (outcome.json ?? this.input).trimEnd();
  }
}

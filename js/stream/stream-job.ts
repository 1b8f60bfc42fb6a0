// A stream repairs its text when a value ends, and again for its result. Both nearly always give the same JSON, so the
// first parsed value is reused, as a second copy would double the memory.
import { Job } from "../repair/job.js";
import type { RepairOutcome } from "../wasm/protocol.js";

/** A parsed value that nothing else refers to, so that it can be reused, and its JSON. */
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

  /** Hands back an unused value from `valueIn`, so that a later job can reuse it. */
  giveBack(outcome: RepairOutcome, value: unknown): void {
    if (typeof value === "object") Object.assign(this.#spare, { json: this.#jsonIn(outcome), value });
  }

  /** The JSON that identifies the outcome's value. There is none if the value has Dates or bigints. */
  #jsonIn(outcome: RepairOutcome): string | undefined {
    return outcome.revived?.length ? undefined : (outcome.json ?? this.input).trimEnd();
  }
}

// A stream's state in Rust. Nobody has to end a stream, so the state of those that have gone quiet is freed, and made
// again from their chunks if they turn out to be alive.
import type { Job } from "../repair/job.js";
import { type Held, hold } from "../wasm/instance.js";
import type { LiveRepair } from "../wasm/protocol.js";

const MAX_KEPT = 64;
const MAX_REPLAYED_LENGTH = 64 * 1024;

/** The streams that may be freed, oldest first. */
const kept = new Set<Slot>();

/** Separate from `Feed`, so that `kept` does not keep an abandoned stream's text or value from being collected. */
interface Slot {
  handle?: Held<LiveRepair>;
}

type Setup = Job["setup"];

export class Feed {
  readonly #setup: Setup;
  readonly #slot: Slot = {};
  /**
   * The chunks so far, while the stream may be freed. One that is long or has been replayed leaves `kept`, so that no
   * text is read more than twice. If it is then abandoned, the garbage collector frees its state.
   */
  #history?: [shown: string | undefined, chunk: string][] = [];
  #length = 0;

  constructor(setup: Setup) {
    this.#setup = setup;
    this.#open();
    kept.add(this.#slot);
    for (const oldest of kept) {
      if (kept.size <= MAX_KEPT) break;
      free(oldest);
    }
  }

  push(shown: string | undefined, chunk: string): string | undefined {
    const handle = this.#slot.handle ?? this.#replay();
    if (this.#history) {
      this.#history.push([shown, chunk]);
      this.#length += chunk.length + (shown?.length ?? 0);
      if (this.#length > MAX_REPLAYED_LENGTH) this.#pin();
    }
    return handle.use((it) => it.push(shown, chunk));
  }

  close(): void {
    this.#history = undefined;
    free(this.#slot);
  }

  #open(): Held<LiveRepair> {
    this.#slot.handle = hold((core) => new core.LiveRepair(...this.#setup));
    return this.#slot.handle;
  }

  /** The same chunks lead to the same state, and their changes have been made already. */
  #replay(): Held<LiveRepair> {
    const handle = this.#open();
    for (const [shown, chunk] of this.#history ?? []) handle.use((it) => it.push(shown, chunk));
    this.#pin();
    return handle;
  }

  #pin(): void {
    this.#history = undefined;
    kept.delete(this.#slot);
  }
}

function free(slot: Slot): void {
  kept.delete(slot);
  slot.handle?.free();
  slot.handle = undefined;
}

// Owns a stream's state in Rust. Users need not end a stream, so beyond `MAX_KEPT` streams the oldest one's state is
// freed. If that stream gets another chunk, its state is rebuilt from its earlier chunks.
import type { Job } from "../repair/job.js";
import { Channel, type Receiver } from "./channel.js";

const MAX_KEPT = 64;
const MAX_REPLAYED_LENGTH = 64 * 1024;

/** The streams that may be freed, oldest first. */
const kept = new Set<Slot>();

/** Separate from `Feed`, so that `kept` does not keep an abandoned stream's text or value from being collected. */
interface Slot {
  channel?: Channel;
}

type Setup = Job["setup"];

export class Feed {
  readonly #setup: Setup;
  readonly #slot: Slot = {};
  /**
   * Each `shown` and `chunk` so far, alternating, for rebuilding the state. A stream that is long or was rebuilt once
   * drops this and leaves `kept`, so no text is read more than twice. The garbage collector then frees its state.
   */
  #history?: string[] = [];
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

  push(shown: string, chunk: string, receiver: Receiver): void {
    const channel = this.#slot.channel ?? this.#replay();
    if (this.#history) {
      this.#history.push(shown, chunk);
      this.#length += shown.length + chunk.length;
      if (this.#length > MAX_REPLAYED_LENGTH) this.#pin();
    }
    channel.send(shown, chunk, receiver);
  }

  close(): void {
    this.#history = undefined;
    free(this.#slot);
  }

  #open(): Channel {
    this.#slot.channel = new Channel(this.#setup);
    return this.#slot.channel;
  }

  /** Rebuilds freed state by sending the same chunks again. Their changes are ignored, as they were already applied. */
  #replay(): Channel {
    const channel = this.#open();
    const history = this.#history ?? [];
    for (let at = 0; at < history.length; at += 2) channel.send(history[at] as string, history[at + 1] as string);
    this.#pin();
    return channel;
  }

  #pin(): void {
    this.#history = undefined;
    kept.delete(this.#slot);
  }
}

function free(slot: Slot): void {
  kept.delete(slot);
  slot.channel?.free();
  slot.channel = undefined;
}

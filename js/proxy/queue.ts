export interface Place {
  isQueued: boolean;
  ready: Promise<void>;
  /** Gives up the place, even if it is still waiting. */
  end(): void;
}

/** Lets requests run one at a time, in order of arrival. */
export class Queue {
  #last = Promise.resolve();
  #open = 0;

  join(): Place {
    const ready = this.#last;
    let release: () => void;
    const ended = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.#last = ready.then(() => ended);
    this.#open += 1;
    const end = () => {
      this.#open -= 1;
      release();
    };
    return { isQueued: this.#open > 1, ready, end };
  }
}

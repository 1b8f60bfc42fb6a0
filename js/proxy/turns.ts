export interface Turn {
  isQueued: boolean;
  ready: Promise<void>;
  /** Also for one whose time has not come. */
  end(): void;
}

/** One at a time, in order of arrival. */
export class Turns {
  #last = Promise.resolve();
  #open = 0;

  join(): Turn {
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

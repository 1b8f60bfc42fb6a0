interface Work<Item, Result> {
  concurrency: number;
  /** Once it is aborted, no further item starts. */
  signal: AbortSignal;
  /** Must not reject. */
  run(item: Item, index: number, signal: AbortSignal): Promise<Result>;
  /** Awaited for each result, in the order of the items. */
  take(result: Result, item: Item): Promise<void>;
}

/** Runs items side by side. It settles only when none is running, even after an abort or an error from `take`. */
export async function runInOrder<Item, Result>(items: readonly Item[], work: Work<Item, Result>): Promise<void> {
  const failure = new AbortController();
  const waiting = items.entries();
  let allTaken = Promise.resolve();

  async function worker(): Promise<void> {
    for (const [index, item] of waiting) {
      // Items that run side by side each get a signal, since Node warns of a leak when one has more than ten listeners.
      const signal = work.concurrency > 1 ? AbortSignal.any([work.signal, failure.signal]) : work.signal;
      if (signal.aborted) return;
      const result = work.run(item, index, signal);
      allTaken = allTaken.then(async () => work.take(await result, item));
      allTaken.catch((error) => failure.abort(error));
      // A lone worker also waits for `take`, which may yet cancel the next item. Others do not wait for a slower one.
      await (work.concurrency > 1 ? result : allTaken);
    }
  }
  await Promise.all(Array.from({ length: Math.min(work.concurrency, items.length) }, worker));
  await allTaken;
}

interface Work<Item, Result> {
  concurrency: number;
  /** Once it is aborted, no further item starts. */
  signal: AbortSignal;
  /** Must not reject. */
  run(item: Item, index: number, signal: AbortSignal): Promise<Result>;
  /** Awaited for each result, in the order of the items. */
  take(result: Result, item: Item): Promise<void>;
}

/** Runs items concurrently, and takes results in order. It waits for running items even after an abort or error. */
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
      // With one worker, also wait for `take`, which may cancel the next item. With several, do not wait for slower
      // ones.
      await (work.concurrency > 1 ? result : allTaken);
    }
  }
  await Promise.all(Array.from({ length: Math.min(work.concurrency, items.length) }, worker));
  await allTaken;
}

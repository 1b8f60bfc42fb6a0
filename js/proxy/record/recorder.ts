// Makes a record of each exchange (a request with its retries) for `onRecord`. No error here reaches a client.
import type { Setup } from "../options.js";
import type { Job, Result } from "../relay.js";
import { redactorFor } from "../secrets.js";
import { Recording } from "./recording.js";
import { redactedRecord } from "./redaction.js";
import type { ProxyRecord } from "./types.js";

/** The notes that show a faulty reply. Others, such as `unchecked`, describe the request and recur on every one. */
const NOTES_OF_A_FAULT = ["rescued", "repaired", "retried", "gave-up"];

/** When a request came, and with which headers. */
interface Arrival {
  time: string;
  request: Request;
}

export class Recorder {
  readonly #setup: Setup;
  readonly #running = new Set<Promise<Result>>();

  constructor(setup: Setup) {
    this.#setup = setup;
  }

  /** Runs `relay` on the job, and records it. */
  run(job: Job, body: Uint8Array, arrival: Arrival, relay: (job: Job) => Promise<Result>): Promise<Result> {
    const recording = new Recording(job, body);
    const running = relay(recording.job).then(async (result) => {
      const fail = (error: unknown) => this.#report(job.nonce, error);
      if (!this.#setup.record.onlyFaults || hasFault(result)) {
        const record = await this.#recordOf(recording, result, arrival).catch(fail);
        // `onRecord` is not awaited, so the client does not wait for a slow disk.
        if (record) (async () => this.#setup.record.onRecord?.(record))().catch(fail);
      }
      return result;
    });
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }

  /** Resolves when the exchanges that are under way have been passed to `onRecord`. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#running);
  }

  async #recordOf(recording: Recording, result: Result, { time, request }: Arrival): Promise<ProxyRecord> {
    const { nonce: id, protocol, known, config } = recording.job;
    const { record } = this.#setup;
    // Use the job's backend, which may have been detected after the options were given.
    const options = { ...record.options, backend: config.backend };
    const context = { record: 1, id, time, protocol, options, managed: record.managed, known } as const;
    const redactor = redactorFor(this.#setup, request.headers);
    return redactedRecord({ ...context, ...(await recording.finish(result)) }, redactor);
  }

  #report(id: string, cause: unknown): void {
    const error = new Error(`Request ${id} was not recorded. ${cause instanceof Error ? cause.message : cause}`, {
      cause,
    });
    const { onRecordError = console.error } = this.#setup.record;
    (async () => onRecordError(error))().catch(() => {});
  }
}

/** The notes are checked too, because an observed or abandoned request never has the outcome `mended`. */
function hasFault({ report: { outcome, notes = [] } }: Result): boolean {
  return (outcome !== "passed" && outcome !== "abandoned") || notes.some(({ kind }) => NOTES_OF_A_FAULT.includes(kind));
}

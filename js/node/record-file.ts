// Appends records to a file, a pipe or a terminal, one line at a time.
import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { RunnerError } from "../client/errors.js";
import type { ProxyRecord } from "../proxy/record/types.js";
import { systemCause } from "./system-cause.js";

/** Without O_NONBLOCK, a pipe that nobody reads would hang the start, and later the exit. */
const FLAGS = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK;
const OWNER_ONLY = 0o600;
const MAX_WAITING_BYTES = 64 * 1024 * 1024;
const FULL_PIPE_WAIT_MS = 5;
/** With the five seconds that requests get, this stays within the ten that Docker allows. */
const FLUSH_MS = 3000;
const LINE_FEED = 0x0a;

export class RecordFile {
  readonly #path: string;
  readonly #handle: FileHandle;
  /** The last line has no end, after a crash or a full disk. */
  #isTorn: boolean;
  #waitingBytes = 0;
  #lastWrite: Promise<unknown> = Promise.resolve();
  #deadline = Number.POSITIVE_INFINITY;

  private constructor(path: string, handle: FileHandle, isTorn: boolean) {
    this.#path = path;
    this.#handle = handle;
    this.#isTorn = isTorn;
  }

  static async open(path: string): Promise<RecordFile> {
    let handle: FileHandle | undefined;
    try {
      handle = await open(path, FLAGS, OWNER_ONLY);
      const stats = await handle.stat();
      // A terminal or /dev/null is shared with other programs, and keeps nothing.
      if (stats.isFile()) await handle.chmod(OWNER_ONLY);
      return new RecordFile(path, handle, stats.isFile() && (await endsInTornLine(path, stats.size)));
    } catch (cause) {
      await handle?.close();
      throw new RunnerError(cannotWrite(path, cause), "SERVER_START", { cause });
    }
  }

  /** Rejects if the record is lost. A later one may still be written. */
  async add(record: ProxyRecord): Promise<void> {
    if (this.#waitingBytes > MAX_WAITING_BYTES) {
      throw new Error(`${this.#path} is too slow: 64 MiB are waiting to be written to it.`);
    }
    const line = Buffer.from(`\n${JSON.stringify(record)}\n`);
    this.#waitingBytes += line.length;
    const writing = this.#lastWrite.then(() => this.#write(line.subarray(this.#isTorn ? 0 : 1)));
    this.#lastWrite = writing.catch(() => {});
    try {
      await writing;
    } catch (cause) {
      throw new Error(cannotWrite(this.#path, cause), { cause });
    } finally {
      this.#waitingBytes -= line.length;
    }
  }

  /** Waits for what has been added, though not for long for a pipe that is full. */
  async close(): Promise<void> {
    this.#deadline = Date.now() + FLUSH_MS;
    await this.#lastWrite;
    await this.#handle.close();
  }

  async #write(bytes: Buffer): Promise<void> {
    for (let written = 0; written < bytes.length; ) {
      try {
        written += (await this.#handle.write(bytes, written)).bytesWritten;
        this.#isTorn = bytes[written - 1] !== LINE_FEED;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN" || Date.now() > this.#deadline) throw error;
        await sleep(FULL_PIPE_WAIT_MS);
      }
    }
  }
}

async function endsInTornLine(path: string, size: number): Promise<boolean> {
  if (size === 0) return false;
  const handle = await open(path);
  const { buffer } = await handle.read(Buffer.alloc(1), 0, 1, size - 1).finally(() => handle.close());
  return buffer[0] !== LINE_FEED;
}

const CAUSES: Record<string, string> = {
  ENXIO: "it is a socket, or a pipe that nobody reads",
  EAGAIN: "its reader has stopped reading",
};

function cannotWrite(path: string, error: unknown): string {
  const failure = error as NodeJS.ErrnoException;
  return `The record cannot be written to ${path}: ${CAUSES[failure.code ?? ""] ?? systemCause(failure)}.`;
}

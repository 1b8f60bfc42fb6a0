// Appends records to a file, a pipe or a terminal, one line at a time.
import { type BigIntStats, constants } from "node:fs";
import { type FileHandle, open, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RunnerError } from "../client/errors.js";
import { OPENING } from "../proxy/record/line.js";
import type { ProxyRecord } from "../proxy/record/types.js";
import { systemCause } from "./system-cause.js";

/** Without O_NONBLOCK, a pipe that nobody reads would hang the start, and later the exit. */
const FLAGS = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK;
const OWNER_ONLY = 0o600;
const MAX_WAITING_BYTES = 64 * 1024 * 1024;
const FULL_PIPE_WAIT_MS = 5;
/** How long `close` waits for a full pipe. With the five seconds for requests, this is within Docker's ten. */
const FLUSH_MS = 3000;
const LINE_FEED = 0x0a;
const HEAD_BYTES = 4096;

interface Opened {
  handle: FileHandle;
  stats: BigIntStats;
  /** Whether the last line has no line break, after a crash or a full disk. */
  isTorn: boolean;
}

export class RecordFile {
  readonly #path: string;
  #file: Opened;
  #waitingBytes = 0;
  #lastWrite: Promise<unknown> = Promise.resolve();
  #deadline = Number.POSITIVE_INFINITY;

  private constructor(path: string, file: Opened) {
    this.#path = path;
    this.#file = file;
  }

  static async open(path: string): Promise<RecordFile> {
    try {
      return new RecordFile(resolve(path), await openToAppend(path));
    } catch (cause) {
      throw new RunnerError(cannotWrite(path, cause), "SERVER_START", { cause });
    }
  }

  /** Appends a record. Rejects if it could not be written, though later records may still succeed. */
  async add(record: ProxyRecord): Promise<void> {
    if (this.#waitingBytes > MAX_WAITING_BYTES) {
      throw new Error(`${this.#path} is too slow: 64 MiB are waiting to be written to it.`);
    }
    const line = Buffer.from(`\n${JSON.stringify(record)}\n`);
    this.#waitingBytes += line.length;
    const writing = this.#lastWrite
      .then(() => this.#followPath())
      .then(() => this.#write(line.subarray(this.#file.isTorn ? 0 : 1)));
    this.#lastWrite = writing.catch(() => {});
    try {
      await writing;
    } catch (cause) {
      throw new Error(cannotWrite(this.#path, cause), { cause });
    } finally {
      this.#waitingBytes -= line.length;
    }
  }

  /** Waits for pending records and closes the file. It gives up on a full pipe after `FLUSH_MS`. */
  async close(): Promise<void> {
    this.#deadline = Date.now() + FLUSH_MS;
    await this.#lastWrite;
    await this.#file.handle.close();
  }

  /** Reopens the path if the file has been deleted or renamed, as log rotation does. */
  async #followPath(): Promise<void> {
    const { handle, stats } = this.#file;
    if (!stats.isFile()) return;
    const atPath = await stat(this.#path, { bigint: true }).catch(() => undefined);
    if (atPath?.ino === stats.ino && atPath.dev === stats.dev) return;
    this.#file = await openToAppend(this.#path);
    await handle.close();
  }

  async #write(bytes: Buffer): Promise<void> {
    for (let written = 0; written < bytes.length; ) {
      try {
        written += (await this.#file.handle.write(bytes, written)).bytesWritten;
        this.#file.isTorn = bytes[written - 1] !== LINE_FEED;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN" || Date.now() > this.#deadline) throw error;
        await sleep(FULL_PIPE_WAIT_MS);
      }
    }
  }
}

async function openToAppend(path: string): Promise<Opened> {
  const handle = await open(path, FLAGS, OWNER_ONLY);
  try {
    const stats = await handle.stat({ bigint: true });
    // Leave a terminal, a pipe or /dev/null as it is: other programs share it, and it stores nothing.
    if (!stats.isFile()) return { handle, stats, isTorn: false };
    const size = Number(stats.size);
    if (size > 0 && !startsAsRecord(await bytesAt(path, 0, HEAD_BYTES))) {
      throw new Error("it holds something that is no record");
    }
    await handle.chmod(OWNER_ONLY);
    return { handle, stats, isTorn: size > 0 && (await bytesAt(path, size - 1, 1))[0] !== LINE_FEED };
  } catch (error) {
    await handle.close();
    throw error;
  }
}

/** Whether a file looks like a record file. Its first line may be cut short, or be NUL bytes from a power loss. */
function startsAsRecord(head: Buffer): boolean {
  const text = head.toString().replaceAll("\0", "").trim();
  return text.includes(OPENING) || OPENING.startsWith(text);
}

async function bytesAt(path: string, position: number, length: number): Promise<Buffer> {
  const handle = await open(path);
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), { position }).finally(() => handle.close());
  return buffer.subarray(0, bytesRead);
}

const CAUSES: Record<string, string> = {
  ENXIO: "it is a socket, or a pipe that nobody reads",
  EAGAIN: "its reader has stopped reading",
};

function cannotWrite(path: string, error: unknown): string {
  const failure = error as NodeJS.ErrnoException;
  return `The record cannot be written to ${path}: ${CAUSES[failure.code ?? ""] ?? systemCause(failure)}.`;
}

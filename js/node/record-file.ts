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
/** With the five seconds that requests get, this stays within the ten that Docker allows. */
const FLUSH_MS = 3000;
const LINE_FEED = 0x0a;
const HEAD_BYTES = 4096;

interface Opened {
  handle: FileHandle;
  stats: BigIntStats;
  /** The last line has no end, after a crash or a full disk. */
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

  /** Rejects if the record is lost. A later one may still be written. */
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

  /** Waits for what has been added, though not for long for a pipe that is full. */
  async close(): Promise<void> {
    this.#deadline = Date.now() + FLUSH_MS;
    await this.#lastWrite;
    await this.#file.handle.close();
  }

  /** After the file has been deleted or renamed, records go to the path again. */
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
    // A terminal or /dev/null is shared with other programs, and keeps nothing.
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

/** The first line may be torn, or be the NUL bytes that a power loss leaves. */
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

// Each write is awaited, so a slow reader holds the command back and nothing piles up in memory.
import { systemCause } from "../../node/system-cause.js";
import { UsageError } from "../exit.js";

/** Standard output was closed, as `| head` does. */
export class ReaderLeft extends Error {}

// A failed write also emits an event, which would end the process with a stack trace.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

function write(stream: NodeJS.WriteStream, text: string): Promise<NodeJS.ErrnoException | null | undefined> {
  return new Promise((resolve) => stream.write(text, resolve));
}

/** Writes data to standard output. */
export async function print(text: string): Promise<void> {
  const error = await write(process.stdout, text);
  if (!error) return;
  throw error.code === "EPIPE" ? new ReaderLeft() : new UsageError(`cannot write the output: ${systemCause(error)}`);
}

/** Writes messages, already escaped, to standard error. Failures are ignored, so that the data is still printed. */
export async function say(messages: Iterable<string>): Promise<void> {
  for (const message of messages) await write(process.stderr, `${message}\n`);
}

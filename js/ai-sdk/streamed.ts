// Repairs a streamed reply. Prose and JSON are sent as they come. Calls, and text that may be a call, wait for the
// finish reason, which shows whether the reply was cut off.
import { JsonOutlet, type Outlet, ProseOutlet } from "./outlets.js";
import { freshId, type Reply, type Reviewer } from "./review.js";
import type { Ending, Part } from "./types.js";

export function mendStream(source: ReadableStream<Part>, reviewer: Reviewer): ReadableStream<Part> {
  const reader = source.getReader();
  const parts = mended(reader, reviewer);
  const pull = async (controller: ReadableStreamDefaultController<Part>) => {
    const { done, value } = await parts.next();
    if (done) controller.close();
    else controller.enqueue(value);
  };
  const cancel = async (reason: unknown) => {
    await Promise.all([reader.cancel(reason), parts.return(undefined)]);
  };
  // With no queue, an error does not discard the parts before it.
  return new ReadableStream({ pull, cancel }, { highWaterMark: 0 });
}

async function* mended(reader: ReadableStreamDefaultReader<Part>, reviewer: Reviewer): AsyncGenerator<Part, undefined> {
  const outlet = reviewer.draftsJson ? new JsonOutlet(reviewer) : new ProseOutlet(reviewer);
  const reply: Reply = { text: "", reasoning: "", calls: [] };
  const asItCame = () => [...outlet.breakOff(), ...reply.calls.splice(0)];
  try {
    for (let { value: part } = await reader.read(); part; { value: part } = await reader.read()) {
      if (part.type === "text-start" || part.type === "text-delta" || part.type === "text-end") {
        const delta = part.type === "text-delta" ? part.delta : "";
        reply.text += delta;
        yield* outlet.push(part, delta);
      } else if (reviewer.isReviewed(part)) {
        reply.calls.push(part);
      } else if (part.type === "finish") {
        yield* finish(part, reply, outlet, reviewer);
      } else {
        if (part.type === "reasoning-delta") reply.reasoning += part.delta;
        if (part.type === "error") reply.hasError = true;
        yield part;
      }
    }
    yield* asItCame();
  } catch (error) {
    yield* asItCame();
    throw error;
  } finally {
    outlet.free();
  }
}

async function* finish(last: Part & Ending, reply: Reply, outlet: Outlet, reviewer: Reviewer): AsyncGenerator<Part> {
  const changes = await reviewer.review(reply, last);
  const { reasoning, calls, rescued, ending } = changes;
  reply.calls = [];
  if (reasoning) {
    const id = freshId();
    yield { type: "reasoning-start", id };
    yield { type: "reasoning-delta", id, delta: reasoning };
    yield { type: "reasoning-end", id };
  }
  yield* outlet.end(reply.text, changes);
  yield* [...calls, ...rescued, { ...last, ...ending }];
}

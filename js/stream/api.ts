import { SIGNAL } from "../abort.js";
import { checkOptions, rules, STRING_OR_NULL } from "../arguments.js";
import { member } from "../member.js";
import { runSync } from "../repair/driver.js";
import { RULES as REPAIR_RULES } from "../repair/options.js";
import type { Options, RepairResult } from "../repair/types.js";
import type { Infer, Schema } from "../schema/types.js";
import { type Chunks, chunksOf } from "./chunks.js";
import { type Outlet, Partials } from "./partial-values.js";
import { Reply } from "./reply.js";
import { chunksOfResponse, framingOf, isResponse } from "./response.js";
import { Session } from "./session.js";
import type {
  PartialValues,
  RepairStream,
  RepairStreamOptions,
  SourceOptions,
  StreamResult,
  StreamSource,
} from "./types.js";

const END_RULES = rules<Pick<Options, "finishReason">>({ finishReason: STRING_OR_NULL });
const SOURCE_RULES = rules<SourceOptions & { schema: unknown }>({
  // The repair checks the schema.
  schema: ["a schema", () => true],
  toolCall: [
    "a tool's name or a boolean",
    (value) => typeof value === "boolean" || (typeof value === "string" && value !== ""),
  ],
  signal: SIGNAL,
});
const STREAM_RULES = new Map([...SOURCE_RULES, ...REPAIR_RULES]);

/**
 * Repairs output while the model is still writing it, in linear time. A stream may be dropped without `end`.
 *
 * @example
 * const stream = createRepairStream({ schema: Order });
 * stream.push("Sure! {sku: 'ZN-"); // { sku: "ZN-" }
 */
export function createRepairStream<S extends Schema | undefined = undefined>(
  options: RepairStreamOptions<S> = {},
): RepairStream<Infer<S>> {
  const session = new Session(options);
  let result: RepairResult | undefined;
  let hasEnded = false;
  const stream: RepairStream = {
    push(chunk) {
      if (hasEnded) throw new TypeError("`push` cannot be called after `end`");
      session.push(chunk ?? "");
      return session.view.live;
    },
    snapshot: () => session.view.snapshot(),
    end(ending = {}) {
      checkOptions(ending, END_RULES);
      hasEnded = true;
      session.close();
      result ??= session.conclude(runSync(session.job(ending.finishReason)));
      return result;
    },
  };
  return stream as RepairStream<Infer<S>>;
}

/**
 * Reads a model's stream, and yields the repaired value each time that it grows. A yielded value never changes.
 *
 * @example
 * const partials = repairStream(await openai.chat.completions.create({ ...request, stream: true }), { schema: Order });
 * for await (const order of partials) render(order);
 * const { success, data } = await partials.result;
 */
export function repairStream<S extends Schema | undefined = undefined>(
  source: StreamSource,
  options: RepairStreamOptions<S> & SourceOptions = {},
): PartialValues<Infer<S>> {
  checkOptions(options, STREAM_RULES);
  const { toolCall = false, signal, ...rest } = options;
  // An SDK's stream is recognised by its `controller`, which works even if it ends before its first event.
  const hasEvents = Boolean(isResponse(source) ? framingOf(source) : member(source, "controller"));
  const reply = new Reply(rest, toolCall, hasEvents);
  const chunks = isResponse(source) ? chunksOfResponse(source) : chunksOf(source);
  const partials = new Partials((outlet) => follow(chunks, reply, outlet), { signal, onEnd: chunks.stop });
  return partials as PartialValues<Infer<S>>;
}

/** Reads the source to its end. It uses callbacks, because an `await` loop costs more per chunk than the parsing. */
function follow(chunks: Chunks, reply: Reply, outlet: Outlet<StreamResult>): Promise<StreamResult> {
  return new Promise((resolve, reject) => {
    const conclude = () => resolve(outlet.conclude(reply.session, reply.result()));
    function readOn() {
      try {
        outlet.throwIfAborted();
        if (reply.session.isTooLong) conclude();
        else chunks.next().then(take, reject);
      } catch (error) {
        reject(error);
      }
    }
    function take(next: IteratorResult<unknown>) {
      try {
        outlet.throwIfAborted();
        if (next.done) {
          chunks.end();
          return conclude();
        }
        reply.read(next.value);
        if (outlet.show(reply.session)) outlet.whenWanted(readOn);
        else readOn();
      } catch (error) {
        reject(error);
      }
    }
    readOn();
  });
}

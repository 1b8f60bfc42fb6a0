import { checkOptions, rules, STRING_OR_NULL, show } from "../arguments.js";
import { member } from "../member.js";
import { runSync } from "../repair/driver.js";
import type { Options, RepairResult } from "../repair/types.js";
import type { Infer, Schema } from "../schema/types.js";
import { Partials, type Source } from "./partial-values.js";
import { Session } from "./session.js";
import type { PartialValues, RepairStream, RepairStreamOptions } from "./types.js";

const END_RULES = rules<Pick<Options, "finishReason">>({ finishReason: STRING_OR_NULL });

/**
 * Repairs output while the model is still writing it, in time that is linear in its length. It need not be ended.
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
      session.push(chunk);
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
 * Gives the value each time that it has grown, as one that never changes afterwards.
 *
 * @example
 * const partials = repairStream(textStream, { schema: Order });
 * for await (const order of partials) render(order);
 * const { success, data } = await partials.result;
 */
export function repairStream<S extends Schema | undefined = undefined>(
  source: Source,
  options: RepairStreamOptions<S> = {},
): PartialValues<Infer<S>> {
  if (typeof member(source, "getReader") !== "function" && !(Symbol.asyncIterator in Object(source))) {
    throw new TypeError(`\`source\` must be an async iterable or a ReadableStream of strings, not ${show(source)}`);
  }
  return new Partials(source, new Session(options)) as PartialValues<Infer<S>>;
}

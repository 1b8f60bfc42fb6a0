import type { StreamChunk } from "../client/types.js";
import type { Infer, Schema } from "../schema/types.js";
import { type Outlet, Partials } from "../stream/partial-values.js";
import { Session } from "../stream/session.js";
import type { PartialValues } from "../stream/types.js";
import { ask } from "./ask.js";
import { askUntilValid, type ObjectResult } from "./generate-object.js";
import { type GenerateObjectOptions, type ObjectRequest, objectRequest } from "./object-request.js";

export interface ObjectStream<T = unknown> extends PartialValues<T> {
  /** What `generateObject` gives. It rejects if the backend fails, the signal is aborted or the loop is left early. */
  readonly result: Promise<ObjectResult<T>>;
}

/**
 * As `generateObject`, but also gives the value each time that it has grown. On a retry, the values start again.
 * Nothing is sent until they are iterated or the result is asked for.
 *
 * @example
 * const stream = streamObject({ client, schema: City, prompt: "Describe Oslo." });
 * for await (const city of stream) render(city);
 * const { success, data } = await stream.result;
 */
export function streamObject<S extends Schema>(options: GenerateObjectOptions<S>): ObjectStream<Infer<S>> {
  const request = objectRequest(options);
  const partials = new Partials<ObjectResult>((outlet) => showAttempts(request, outlet), { signal: request.signal });
  return partials as ObjectStream<Infer<S>>;
}

async function showAttempts(request: ObjectRequest, outlet: Outlet<ObjectResult>): Promise<ObjectResult> {
  const { client, schema, repair } = request;
  let session: Session | undefined;
  const current = () => (session ??= new Session({ ...repair, schema }));
  function onChunk({ type, content }: StreamChunk) {
    if (type === "retry") session = undefined;
    if (type !== "text_delta") return;
    current().push(content);
    if (!outlet.show(current())) return;
    return new Promise<void>(outlet.whenWanted).then(outlet.throwIfAborted);
  }
  const result = await askUntilValid(request, (messages, options) => {
    session = undefined;
    return ask({ client, stream: true, onChunk }, messages, { signal: outlet.signal, ...options });
  });
  return outlet.conclude(current(), result);
}

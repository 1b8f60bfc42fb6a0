import { Gateway } from "./gateway.js";
import type { Setup } from "./options.js";
import type { LlmendProxy } from "./types.js";

const OVERRIDES = ["method", "headers", "body"] as const;

/** Wraps a `Gateway` in a function with the signature of `fetch`. */
export function proxyFor(setup: Setup): LlmendProxy {
  const gateway = new Gateway(setup);
  return {
    async fetch(input, init) {
      // A server that uses this as its handler passes its own context as the second argument, in place of `init`.
      const isWhole = typeof input === "object" && "url" in input && !OVERRIDES.some((name) => init?.[name]);
      const request = isWhole ? input : new Request(input, init);
      let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
      const read = async () => {
        reader ??= request.body?.getReader();
        return (await reader?.read()) ?? {};
      };
      const { status, headers, body } = await gateway.handle(request, init?.signal ?? request.signal, read);
      return new Response(body, { status, headers });
    },
  };
}

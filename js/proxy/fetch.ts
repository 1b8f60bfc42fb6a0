import { Gateway } from "./gateway.js";
import type { Setup } from "./options.js";
import type { LlmendProxy } from "./types.js";

const OVERRIDES = ["method", "headers", "body"] as const;

/** A gateway behind the signature of `fetch`. */
export function proxyFor(setup: Setup): LlmendProxy {
  const gateway = new Gateway(setup);
  return {
    async fetch(input, init) {
      // A server passes its own context in the place of `init`.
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

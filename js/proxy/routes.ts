// Which protocol a client speaks on each route.
import type { ProxyProtocol } from "./types.js";

export const MODEL_ROUTES = new Map<string, ProxyProtocol>([
  ["/v1/chat/completions", "chat"],
  ["/chat/completions", "chat"],
  ["/v1/messages", "messages"],
  ["/v1/responses", "responses"],
]);

export function protocolOf({ headers }: Request, { pathname }: URL): ProxyProtocol {
  const isAnthropic = pathname.startsWith("/v1/messages") || headers.has("anthropic-version");
  return MODEL_ROUTES.get(pathname) ?? (isAnthropic ? "messages" : "chat");
}

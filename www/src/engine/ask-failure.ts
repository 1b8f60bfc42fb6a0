// Why asking a model failed, and what to do. llmend's own messages name options in code, so these name the form's fields.
import type { Done } from "../../../js/client/drive.js";
import { member } from "../../../js/member.js";
import type { FinishReason } from "../../../js/playground/workspace.js";
import { parsed } from "../../../js/proxy/record/line.js";
import { BACKEND_NAMES, type Question } from "../state/question.js";

type Failure = NonNullable<Done["error"]>;

const MAX_QUOTED_LENGTH = 300;
const PROBE_MS = 5000;

/** Only the origin, since the rest of an address may hold a key. */
const serverOf = ({ address }: Question) => `The server at ${new URL(address).origin}`;

export async function causeOf(
  failure: Failure,
  question: Question,
  { hasText, signal }: { hasText: boolean; signal: AbortSignal },
): Promise<string> {
  const cause =
    failure.reason === "unreachable"
      ? await whyUnreachable(question, signal)
      : whatHappened(failure, question, hasText);
  const partial = hasText ? " The model output holds the part that arrived." : "";
  return `${serverOf(question)} ${cause}${partial}${quoted(failure.body)}`;
}

export function emptyReplyCause(finishReason: FinishReason, question: Question): string {
  const advice =
    finishReason === "length"
      ? "The model reached its token limit before it wrote an answer. Shorten the Prompt, or choose another Model."
      : "Ask again, reword the Prompt, or choose another Model.";
  return `${serverOf(question)} sent an empty reply, so nothing was replaced. ${advice}`;
}

export const lostCallCause = (question: Question) =>
  `${serverOf(question)} seems to have dropped a tool call that it could not parse, so the call cannot be shown. Ask again, or choose another Model.`;

function whatHappened(
  { reason, status, body }: Failure,
  { backend, key, timeout }: Question,
  hasText: boolean,
): string {
  // An error in the middle of a stream comes after a status of 200.
  const answered = status >= 400 ? `answered with status ${status}` : "reported an error";
  switch (reason) {
    case "timeout":
      return `sent nothing for ${timeout} ${timeout === 1 ? "second" : "seconds"}. If the model is slow or still loading, raise Timeout and ask again.`;
    case "cut":
      return hasText
        ? "stopped before the reply was complete. Look in the server's log, and ask again."
        : "stopped before it sent any text. Check Address and Backend, and look in the server's log.";
    case "unauthorized":
      return key.trim()
        ? `${answered}: it did not accept the Key. Check the Key.`
        : `${answered}: it wants a key. Fill in Key.`;
    case "not-found":
      return `${answered}: it does not know this path or this model. Check Address, Backend and Model.`;
    case "overflow":
      return "says that the request does not fit the model's context window. Shorten the Prompt.";
    case "no-tool-support":
      return "cannot show tools to this model. Choose another Model, or start the server with tool calling switched on.";
    case "loading":
      return "is still loading the model. Ask again in a moment.";
    case "rate-limited":
      return `${answered}: it is limiting requests. Ask again later.`;
    case "bad-reply":
      // A browser hides the status of a redirect.
      if (status === 0) return "answered with a redirect, which is not followed. Put the final URL under Address.";
      if (status >= 400) return `${answered} and a web page. Check Address, and any gateway in front of the server.`;
      return `answered with ${body.trim() ? `something that is not a reply of the Backend "${BACKEND_NAMES[backend]}"` : "nothing"}. Check Address and Backend.`;
    case "server-error":
      return `${answered}: it failed while it handled the request. Look in the server's log, and ask again.`;
    default:
      return `${answered}: it refused the request. Check Backend and Model.`;
  }
}

/**
 * A browser gives a page the same error whether nothing is listening or the server forbids the page's origin.
 * A `no-cors` request tells them apart, since it succeeds on any answer. The probes carry no key.
 */
async function whyUnreachable({ address, backend }: Question, stopped: AbortSignal): Promise<string> {
  const { origin, protocol } = new URL(address);
  const signal = AbortSignal.any([stopped, AbortSignal.timeout(PROBE_MS)]);
  const answers = (mode: RequestMode) =>
    fetch(origin, { method: "HEAD", mode, credentials: "omit", cache: "no-store", signal }).then(Boolean, () => false);
  const [isListening, allowsOrigin] = await Promise.all([answers("no-cors"), answers("cors")]);
  if (allowsOrigin) {
    return "is running, but the request did not get through. Either the server closed the connection, or its CORS settings forbid the headers Content-Type and Authorization. Look in the server's log.";
  }
  if (isListening) {
    const setting = {
      ollama: `Start Ollama with OLLAMA_ORIGINS=${location.origin}`,
      vllm: `Start vLLM with --allowed-origins '["${location.origin}"]'`,
    }[backend as string];
    return `is running, but does not allow requests from this page (CORS). ${setting ?? `Allow the origin ${location.origin} on the server, or put llmend proxy --cors-origin ${location.origin} in front of it`}, and ask again.`;
  }
  const isMixed = location.protocol === "https:" && protocol === "http:";
  const blocked = isMixed ? " A browser may also stop a page on https:// from calling an http:// address." : "";
  return `is not running, or closed the connection without an answer. Start the server, or correct Address.${blocked}`;
}

/** The server's own words. llmend has already taken the key out of them. */
function quoted(body: string): string {
  const json = parsed(body);
  const candidates = [member(json, "error", "message"), member(json, "error"), member(json, "message"), body];
  const words = candidates.find((it) => typeof it === "string")?.trim();
  if (!words || words.startsWith("<")) return "";
  return ` The server said: “${words.slice(0, MAX_QUOTED_LENGTH)}${words.length > MAX_QUOTED_LENGTH ? "…" : ""}”`;
}

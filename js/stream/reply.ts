import { isObject, show } from "../arguments.js";
import { announce, runAsync } from "../repair/driver.js";
import { hasValue } from "../repair/job.js";
import { failure } from "../repair/result.js";
import type { RepairResult } from "../repair/types.js";
import { withCore } from "../wasm/instance.js";
import type { RepairOutcome } from "../wasm/protocol.js";
import { QUOTED_LENGTH, quote, sourceFailed } from "./errors.js";
import { FollowedCall } from "./followed-call.js";
import { type CallPiece, type Listener, langChain, type Protocol, protocolOf } from "./protocols.js";
import { DONE } from "./response.js";
import { Session } from "./session.js";
import type { RepairStreamOptions, StreamResult } from "./types.js";

/**
 * Patterns of the JSON that protocols wrap around a model's text. They detect a raw body that was passed by mistake.
 */
const ENVELOPES = [
  /"object": ?"(chat\.completion|response")/,
  /"choices": ?\[\{[^{}]*"delta": ?\{/,
  /"type": ?"(message_start"|message",\s*"role"|content_block_delta"|response\.output_|text-delta")/,
  /^\{"model":"[^"]*","created_at"/,
];

const WITHOUT_JSON = ["empty", "no-json", "only-reasoning"];

/** Reads one reply from chunks of any kind, and pushes its text, or the followed call's arguments, to `session`. */
export class Reply implements Listener {
  session: Session;
  readonly #options: RepairStreamOptions;
  readonly #toolCall: string | boolean;
  #call: FollowedCall;
  #protocol?: Protocol;
  #decoder?: TextDecoder;
  #refusal = "";
  #finishReason?: string;
  #isFinished = false;
  /** Whether the followed call's step is over. A later step's finish reason does not show if that call was cut off. */
  #hasCallEnded = false;
  /** Whether this kind of source says when the reply is complete, so that ending without that is an error. */
  #expectsFinish: boolean;

  constructor(options: RepairStreamOptions, toolCall: string | boolean, expectsFinish: boolean) {
    // A tool must not run on arguments that were cut off and then closed.
    this.#options = toolCall ? { ...options, truncation: options.truncation ?? "refuse" } : options;
    this.#toolCall = toolCall;
    this.#expectsFinish = expectsFinish;
    this.session = new Session(this.#options);
    this.#call = new FollowedCall(toolCall);
  }

  read(chunk: unknown): void {
    if (typeof chunk === "string") {
      this.#expectsFinish = false;
      this.text(chunk);
    } else if (ArrayBuffer.isView(chunk)) {
      this.#expectsFinish = false;
      this.#decoder ??= new TextDecoder("utf-8", { fatal: true });
      this.text(this.#decoder.decode(chunk as Uint8Array, { stream: true }));
    } else if (chunk === DONE) this.#isFinished = true;
    else if (chunk !== undefined && chunk !== null) this.#readEvent(chunk);
  }

  #readEvent(chunk: unknown): void {
    this.#protocol = isObject(chunk) ? protocolOf(chunk, this.#protocol) : undefined;
    if (!this.#protocol) {
      const given = isObject(chunk) ? `an object with the keys ${quote(Object.keys(chunk))}` : show(chunk);
      throw new TypeError(
        `A chunk must be text, bytes or an event of a known SDK, not ${given}. Pass its text instead`,
      );
    }
    // Not all of LangChain's models give a finish reason.
    this.#expectsFinish = this.#protocol !== langChain;
    this.#protocol(chunk as Record<string, unknown>, this);
  }

  text(piece: unknown): void {
    if (typeof piece === "string" && !this.#toolCall) this.session.push(piece);
  }

  refusal(piece: unknown): void {
    if (typeof piece === "string") this.#refusal = (this.#refusal + piece).slice(0, QUOTED_LENGTH);
  }

  call(piece: CallPiece): void {
    if (!this.#hasCallEnded) this.session.push(this.#call.take(piece));
  }

  finish(reason: unknown): void {
    this.#isFinished = true;
    if (typeof reason === "string" && !this.#hasCallEnded) this.#finishReason = reason;
  }

  endStep(reason: unknown): void {
    if (!this.#call.isFound || this.#hasCallEnded) return;
    this.#hasCallEnded = true;
    if (typeof reason === "string") this.#finishReason = reason;
  }

  restart(): void {
    if (this.#hasCallEnded) return;
    this.session.close();
    this.session = new Session(this.#options);
    this.#call = new FollowedCall(this.#toolCall);
  }

  /** Repairs the whole reply. Call it when the source has ended, or has gone past the size limit. */
  async result(): Promise<StreamResult> {
    const finishReason = this.#refusal ? "refusal" : this.#finishReason;
    const result = this.session.isTooLong ? runAsync(this.session.job()) : this.#judge(finishReason);
    return Object.assign(await result, finishReason && { finishReason });
  }

  #judge(finishReason: string | undefined): RepairResult | Promise<RepairResult> {
    const { session } = this;
    const finish = withCore((core) => core.finishKind(finishReason ?? ""));
    if (this.#expectsFinish && !this.#isFinished && !this.#isSurelyWhole()) {
      throw sourceFailed("The stream ended before the reply was complete");
    }
    if (finish === "failure") throw sourceFailed(`The server gave up on the reply: ${quote(finishReason)}`);
    if (this.#decoder && ENVELOPES.some((envelope) => envelope.test(session.text))) {
      const advice = "Ask the server for a stream, and pass its Response, with the server's content type";
      throw new TypeError(`These bytes are a server's protocol, and not the model's text. ${advice}`);
    }
    if (this.#call.isFound && !session.text) {
      // Empty text means a call with no arguments, unless the reply may have been cut off before they began.
      session.push(finish === "limit" ? "" : this.#call.whole || (finish === "stopped" ? "{}" : ""));
    }
    // Servers report `tool_calls` even for a cut-off reply, so it must not make unclosed arguments count as complete.
    const job = session.job(this.#toolCall && finish === "stopped" ? null : finishReason);
    const refuse = (reason: string, message: string) => {
      const outcome = { failure: { code: "JSON_PARSE_FAILED", reason, message }, truncated: finish === "limit" };
      return announce(job, failure(job, undefined, outcome as RepairOutcome));
    };
    const noAnswer =
      finish === "refusal"
        ? `the model or its provider declined: ${quote(this.#refusal || finishReason)}`
        : this.#mismatchOfCalls(() => job.ask());
    if (noAnswer) return refuse("no-answer", noAnswer);
    // Some servers close or empty the arguments of a cut call, so only the finish reason shows the cut.
    if (finish === "limit" && this.#call.isLast && this.#options.truncation === "refuse") {
      return refuse("truncated", "the call may be incomplete, because the reply was cut off");
    }
    return runAsync(job);
  }

  /** Whether the text is complete even if the reply was cut off. Such text needs no finish reason, which some omit. */
  #isSurelyWhole(): boolean {
    if (this.#toolCall) return false;
    const outcome = this.session.job("length").ask();
    return hasValue(outcome) && !outcome.truncated;
  }

  /** Returns an error message if the wanted call is missing, or if the reply has a call instead of the wanted JSON. */
  #mismatchOfCalls(repair: () => RepairOutcome): string | undefined {
    const { names, isFound } = this.#call;
    const calls = names.length > 0 && `It calls ${quote(names)}`;
    if (this.#toolCall && !isFound) {
      const wanted = this.#toolCall === true ? "tool call" : `call to ${quote(this.#toolCall)}`;
      return `the reply has no ${wanted}${calls ? `. ${calls}` : ""}`;
    }
    if (this.#toolCall || !calls || !WITHOUT_JSON.includes(repair().failure?.reason ?? "")) return undefined;
    return `the reply's text has no JSON. ${calls}. To follow a call's arguments, pass the option \`toolCall\``;
  }
}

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

/** What marks the JSON that each protocol puts round a model's text. */
const ENVELOPES = [
  /"object": ?"(chat\.completion|response")/,
  /"choices": ?\[\{[^{}]*"delta": ?\{/,
  /"type": ?"(message_start"|message",\s*"role"|content_block_delta"|response\.output_|text-delta")/,
  /^\{"model":"[^"]*","created_at"/,
];

const WITHOUT_JSON = ["empty", "no-json", "only-reasoning"];

/** One reply, from chunks of any kind. Its text, or the arguments of one of its calls, go to `session`. */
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
  /** The step with the followed call is over. A later step's finish reason says nothing of whether that call was cut. */
  #hasCallEnded = false;
  /** The source is of a kind that says when the reply is complete. */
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

  /** The source has ended, or has gone past the limit. */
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
      // No text is a call with no arguments, unless it may have been cut off before they began.
      session.push(finish === "limit" ? "" : this.#call.whole || (finish === "stopped" ? "{}" : ""));
    }
    // Servers say `tool_calls` even after a cut, so that word must not make unclosed arguments count as whole.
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

  /** Some servers give no finish reason. Text that would count as whole even after a cut needs none. */
  #isSurelyWhole(): boolean {
    if (this.#toolCall) return false;
    const outcome = this.session.job("length").ask();
    return hasValue(outcome) && !outcome.truncated;
  }

  /** Says so if a call was wanted and is not there, or if there is one in place of the JSON that was wanted. */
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

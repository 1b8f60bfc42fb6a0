import type { CallPiece } from "./protocols.js";

interface Call {
  id: unknown;
  name: string;
  hasArguments: boolean;
}

const asText = (args: unknown) => (typeof args === "string" ? args : args ? JSON.stringify(args) : "");

/** Tells a streamed reply's calls apart, and picks out the pieces of the one that the user asked to follow. */
export class FollowedCall {
  readonly #wanted: string | boolean;
  readonly #calls: Call[] = [];
  readonly #byKey = new Map<unknown, Call>();
  #followed?: Call;
  /** The arguments, if the protocol gave them whole. */
  whole = "";

  /** `wanted` is a tool's name, `true` for the first call, or `false` for none. */
  constructor(wanted: string | boolean) {
    this.#wanted = wanted;
  }

  get isFound(): boolean {
    return this.#followed !== undefined;
  }

  /** Whether the followed call is the last one that has begun. */
  get isLast(): boolean {
    return this.isFound && this.#followed === this.#calls.at(-1);
  }

  get names(): string[] {
    return [...new Set(this.#calls.map(({ name }) => name))];
  }

  /** Returns what the piece adds to the arguments of the call that is followed. */
  take({ key, id, name, piece, whole }: CallPiece): string {
    let call = this.#byKey.get(key);
    if (name && (!call || isAnother(call, { key, id, name }))) {
      call = { id, name: "", hasArguments: false };
      this.#calls.push(call);
      this.#byKey.set(key, call);
    }
    if (!call) return "";
    // A name may come in pieces, or again in every chunk.
    if (name && name !== call.name) call.name += name;
    // `get_weather` may be only the first piece of `get_weather_history`.
    if (call === this.#followed && !this.#isWanted(call)) this.#followed = undefined;
    if (this.#isWanted(call)) this.#followed ??= call;
    call.hasArguments ||= Boolean(piece);
    if (call !== this.#followed) return "";
    this.whole = asText(whole) || this.whole;
    return asText(piece);
  }

  #isWanted({ name }: Call): boolean {
    return this.#wanted === true || this.#wanted === name;
  }
}

/**
 * Whether a piece starts a new call. Some servers give every call index 0, or no index, so this goes by a new id, or by
 * a name that comes after arguments.
 */
function isAnother(open: Call, { key, id, name }: CallPiece): boolean {
  if (!open.hasArguments && name === open.name) return false;
  return id && open.id ? id !== open.id : key === undefined && open.hasArguments;
}

// The API keys that callers must send to the proxy. No error message here quotes any part of a key.
import { Refusal } from "./response.js";

export interface CallerKey {
  key: string;
  name?: string;
}

export interface Caller {
  /** Keys with the same name share an id, so that a key can be rotated. A key with no name has its own id. */
  id: string;
  name?: string;
}

/**
 * Matches `KEY` or `KEY name=NAME`. A key may contain `=` and `:`, so a name needs both a space and the `name=` label.
 * That way, no part of a key is mistaken for a name and logged.
 */
const ENTRY = /^(?!name=)(?<key>[!-~]+)(?:\s+name=(?<name>.*))?$/;
/** A comma separates the values of a repeated header, and a quote is usually left over from shell quoting. */
const NEVER_IN_A_KEY = /[,"']/;

/** Parses one entry. `place` says where the entry came from, for the error message. */
export function callerKeyOf(entry: unknown, place: string): CallerKey {
  const { key, name } = (typeof entry === "string" && ENTRY.exec(entry.trim())?.groups) || {};
  if (!key || NEVER_IN_A_KEY.test(key)) {
    throw new TypeError(
      `${place} must be KEY or "KEY name=NAME". A key is ASCII, is not empty, and has no blank, comma or quote`,
    );
  }
  // What follows a blank might be a second key, which must not reach the log as a name.
  if (name !== undefined && !/^\S+$/.test(name)) throw new TypeError(`${place} must have a name of one word`);
  return { key, name };
}

/** Parses the `apiKey` option. Returns `undefined` if it is absent, which means that anyone may call. */
export function callerKeysOf(apiKey: unknown): CallerKey[] | undefined {
  if (apiKey === undefined) return undefined;
  const entries = Array.isArray(apiKey) ? apiKey : [apiKey];
  if (entries.length === 0) throw new TypeError("`apiKey` must have at least one key");
  return Array.from(entries, (entry) => callerKeyOf(entry, "`apiKey`"));
}

export const withoutBearer = (authorization: string) => authorization.replace(/^bearer(\s+|$)/i, "");

export class Callers {
  readonly #keys: CallerKey[];
  #digests?: Uint8Array[];

  constructor(keys: CallerKey[]) {
    this.#keys = keys;
  }

  /** Finds the caller by its key, or throws a 401. One right key is enough, as Claude Code may fill both headers. */
  async identify(headers: Headers): Promise<Caller> {
    const tokens = [withoutBearer(headers.get("authorization") ?? ""), headers.get("x-api-key") ?? ""].filter(Boolean);
    if (tokens.length === 0) {
      const message = "The proxy needs an API key. Send it as a bearer token in Authorization, or in x-api-key.";
      throw new Refusal({ status: 401, code: "missing_api_key", message });
    }
    this.#digests ??= await Promise.all(this.#keys.map(({ key }) => digestOf(key)));
    const digests = this.#digests;
    const shown = await Promise.all(tokens.map(digestOf));
    // The digests have the same length and are compared in full, so the time taken reveals nothing about a key.
    const [match] = shown.flatMap((token) => this.#keys.filter((_, index) => isSame(token, digests[index])));
    if (match) return { id: match.name ?? `key ${this.#keys.indexOf(match)}`, name: match.name };
    throw new Refusal({ status: 401, code: "invalid_api_key", message: "The API key is not one of the proxy's." });
  }

  /** Removes callers' keys from the query, where some clients repeat them. A `+` in a query decodes as a space. */
  withoutKeys(url: URL): URL {
    const cleaned = new URL(url);
    for (const [name, value] of url.searchParams) {
      if (this.#keys.some(({ key }) => key === value.replaceAll(" ", "+"))) cleaned.searchParams.delete(name);
    }
    return cleaned;
  }
}

async function digestOf(text: string): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
}

function isSame(one: Uint8Array, other: Uint8Array | undefined): boolean {
  return one.reduce((difference, byte, index) => difference | (byte ^ (other?.[index] ?? 0)), 0) === 0;
}

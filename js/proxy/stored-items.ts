// The latest items of Responses replies, since a client may send an item's id in place of the item. They live here, in
// memory, because the WebAssembly instance may be replaced between two requests.
import { withCore } from "../wasm/instance.js";

const MAX_CHARACTERS = 16 * 1024 * 1024;

export class StoredItems {
  /** Each item's JSON, keyed by its id and caller, with the least recently used first. */
  readonly #items = new Map<string, string>();
  #characters = 0;

  keep(items: [id: string, json: string][], caller = ""): void {
    for (const [id, json] of items) {
      this.#items.set(keyOf(id, caller), json);
      this.#characters += json.length;
    }
    for (const [key, json] of this.#items) {
      if (this.#characters <= MAX_CHARACTERS) break;
      this.#items.delete(key);
      this.#characters -= json.length;
    }
  }

  /** Returns the request's body with each reference to a stored item replaced by the item. */
  resolve(body: Uint8Array, caller = ""): Uint8Array {
    return withCore((core) => core.proxyRecall(body, (id) => this.#recall(keyOf(id, caller)))) ?? body;
  }

  #recall(key: string): string | undefined {
    const json = this.#items.get(key);
    if (json !== undefined && this.#items.delete(key)) this.#items.set(key, json);
    return json;
  }
}

const keyOf = (id: string, caller: string) => JSON.stringify([id, caller]);

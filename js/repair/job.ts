import { adaptSchema, type Validator } from "../schema/adapt.js";
import { withCore } from "../wasm/instance.js";
import type { CoreOptions, Reply, Request, Revived } from "../wasm/protocol.js";
import { keepingSurrogates } from "../wasm/surrogates.js";
import { checkInput, coreOptions, DEFAULT_MAX_INPUT_BYTES } from "./options.js";
import type { Options } from "./types.js";

/** One repair, checked at the door. Rust gives the same reply to the same question, so it can be asked again. */
export class Job {
  readonly input: string;
  readonly options: Options;
  readonly validator?: Validator;
  readonly #schema?: string;
  readonly #coreOptions?: CoreOptions;

  /** With `output: "text"`, values are JSON text that keeps the model's layout and digits. */
  constructor(schema: unknown, input: unknown, options: Options, output?: "text") {
    checkInput(input);
    this.input = input;
    this.options = options;
    this.#coreOptions = coreOptions(options, output);
    const given = schema === undefined ? options.jsonSchema : schema;
    if (given === undefined) return;
    const adapted = adaptSchema(given, schema === undefined ? undefined : options.jsonSchema);
    this.#schema = adapted.json;
    this.validator = adapted.validator;
  }

  ask(question?: Request): Reply {
    // No character is shorter than a byte, so such text need not be copied to be refused.
    const tooLarge = this.input.length > (this.#coreOptions?.maxInputBytes ?? DEFAULT_MAX_INPUT_BYTES);
    let request = this.#coreOptions ? { ...question, options: this.#coreOptions } : question;
    if (tooLarge) request = { ...request, tooLarge };
    return keepingSurrogates(tooLarge ? "" : this.input, (text) =>
      withCore((core) => core.repair(text, this.#schema, this.validator !== undefined, request)),
    );
  }

  /** The value of a reply that has one. */
  valueIn(reply: Reply): unknown {
    const json = reply.json ?? this.input;
    if (this.#coreOptions?.output === "text") return json;
    return (reply.revived ?? []).reduce(revive, JSON.parse(json));
  }
}

export function hasValue(reply: Reply): boolean {
  return reply.unchanged === true || reply.json !== undefined;
}

type Container = Record<string | number, unknown>;

function revive(root: unknown, { path, into, text }: Revived): unknown {
  const value = into === "bigint" ? BigInt(text) : new Date(text.replace(" ", "T"));
  const last = path.at(-1);
  if (last === undefined) return value;
  // JSON.parse made every key an own property, so even `__proto__` is read and written as data here.
  const parent = path.slice(0, -1).reduce((container, key) => container[key] as Container, root as Container);
  parent[last] = value;
  return root;
}

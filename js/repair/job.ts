import { checkString } from "../arguments.js";
import { adaptSchema, type Validator } from "../schema/adapt.js";
import type { FieldError } from "../schema/types.js";
import { withCore } from "../wasm/instance.js";
import type { CoreOptions, Objection, RepairOutcome, RepairQuestion } from "../wasm/protocol.js";
import { parseRevived } from "../wasm/revive.js";
import { schemaNumber } from "../wasm/schemas.js";
import { keepingSurrogates, requestJson } from "../wasm/surrogates.js";
import { encodeOutput } from "../wasm/utf8.js";
import { explain } from "./explain.js";
import { type Circumstances, coreOptions, DEFAULT_MAX_INPUT_BYTES } from "./options.js";
import type { Options } from "./types.js";

const FLAWLESS: RepairOutcome = { unchanged: true };

/** One repair, with its options checked. Rust is deterministic, so `ask` can be called again later for more detail. */
export class Job {
  readonly input: string;
  readonly options: Options;
  readonly validator?: Validator;
  /** The schema library's own error for the best candidate, once that has been refused. */
  validatorError?: unknown;
  /** All the validator's objections to that candidate. Field errors, unlike these, are capped at 1,000. */
  objections: Objection[] = [];
  readonly #isBare: boolean;
  readonly #schema?: string;
  readonly #coreOptions?: CoreOptions;

  constructor(schema: unknown, input: unknown, options: Options, circumstances: Circumstances = {}) {
    checkString("input", input);
    this.input = input;
    this.options = options;
    this.#isBare = circumstances.isBare ?? false;
    this.#coreOptions = coreOptions(options, circumstances);
    const given = schema === undefined ? options.jsonSchema : schema;
    if (given === undefined) return;
    const adapted = adaptSchema(given, schema === undefined ? undefined : options.jsonSchema);
    this.#schema = adapted.json;
    this.validator = adapted.validator;
  }

  get isLenient(): boolean {
    return this.#coreOptions?.lenient !== undefined;
  }

  /** What Rust needs to follow a stream by the same rules. */
  get setup(): [schema: string | undefined, isGuide: boolean, options: string] {
    return [this.#schema, this.validator !== undefined, JSON.stringify(this.#coreOptions ?? {})];
  }

  ask(question?: RepairQuestion): RepairOutcome {
    // Every character takes at least a byte, so text this long can be refused without copying it to Rust.
    const tooLarge = this.input.length > (this.#coreOptions?.maxInputBytes ?? DEFAULT_MAX_INPUT_BYTES);
    let request = this.#coreOptions ? { ...question, options: this.#coreOptions } : question;
    if (tooLarge) request = { ...request, tooLarge };
    const [json, isGuide] = [this.#schema, this.validator !== undefined];
    return keepingSurrogates(tooLarge ? "" : this.input, (text) =>
      withCore((core): RepairOutcome => {
        const schema = json === undefined ? undefined : schemaNumber(core, json, isGuide);
        const answer = core.repair(encodeOutput(text), schema, isGuide, this.#isBare, requestJson(request));
        return Array.isArray(answer) ? { json: answer[0], editCount: answer[1], risk: "safe" } : (answer ?? FLAWLESS);
      }),
    );
  }

  /** Turns `objections`, which are about the value of `outcome`, into field errors. */
  explain(outcome: RepairOutcome): FieldError[] {
    return explain(outcome.json ?? this.input, this.#schema ?? "true", this.objections);
  }

  /** Parses the value of `outcome`, which must have one. */
  valueIn(outcome: RepairOutcome): unknown {
    const json = outcome.json ?? this.input;
    if (this.#coreOptions?.output === "text") return json;
    return parseRevived(json, outcome.revived);
  }
}

export function hasValue(outcome: RepairOutcome): boolean {
  return outcome.unchanged === true || outcome.json !== undefined;
}

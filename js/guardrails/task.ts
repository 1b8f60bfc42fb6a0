import { checkString, isObject, show } from "../arguments.js";
import type { Change, GivenRules, ReadCall, Reading, State, Status } from "../wasm/protocol.js";
import { ask, type ParametersOf, type Results } from "./core.js";
import { jsonOf } from "./values.js";

type Invocation = Pick<ReadCall, "tool" | "id" | "fault"> & { isRescued?: boolean; args?: unknown };

interface Subject extends Partial<Pick<Reading, "fault" | "answer">> {
  calls?: Invocation[];
  /** Rules to use for this operation instead of the task's own. */
  rules?: GivenRules;
  /** Whether Rust sees every argument, and not only those that a `matchArg` names. */
  withAllArguments?: boolean;
  /** Whether the calls are to be remembered, so that a repeat of one is noticed. */
  areRemembered?: boolean;
}

const LOOKING_UP: (keyof Results)[] = ["check", "checkPrerequisites", "missing"];

/** Holds a task's state between calls into Rust, which makes every change to it. */
export class Task {
  readonly #rules: GivenRules;
  #state?: State;
  /**
   * The keys of past calls that `matchArg` looks up. The set grows with the task, so it stays here and only the keys
   * that Rust asks for are sent. A long task is then no slower.
   */
  #matched = new Set<string>();

  constructor(rules: GivenRules) {
    this.#rules = rules;
  }

  run<Name extends keyof Results>(
    name: Name,
    parameters: ParametersOf<Name>,
    { calls = [], rules = this.#rules, withAllArguments, areRemembered, ...rest }: Subject = {},
  ): Results[Name] {
    const areCompared = areRemembered || (name === "check" && this.#state?.recent !== undefined);
    const given = ({ args, ...call }: Invocation) => ({
      ...call,
      given: givenJson(args, rules, withAllArguments),
      args: areCompared ? jsonOf(args, true) : undefined,
    });
    const reading = { ...rest, calls: calls.map(given) };
    const send = <Result>(operation: object, matched: string[]) =>
      ask<[State, Result]>(
        { rules, state: this.#state && { ...this.#state, matched }, operation, reading },
        (core, request) => core.guardTask(request),
      );

    const mayMatch = this.#matched.size > 0 && LOOKING_UP.includes(name);
    const known = mayMatch ? send<string[]>({ wanted: {} }, [])[1].filter((key) => this.#matched.has(key)) : [];
    const [state, result] = send<Results[Name]>({ [name]: parameters }, known);
    this.#keep(state);
    return result;
  }

  change(change: Change, subject?: Subject): void {
    this.run("change", change, subject);
  }

  status(): Status {
    return this.run("status", {});
  }

  save(): State & Record<string, unknown> {
    // A task has no state until Rust has been asked something.
    if (!this.#state) this.status();
    return { ...JSON.parse(JSON.stringify(this.#state)), matched: [...this.#matched] };
  }

  load(saved: unknown): void {
    this.#keep(ask(saved, (core, request) => core.restoreTask(request)));
  }

  #keep(state: State): void {
    for (const key of state.matched) this.#matched.add(key);
    this.#state = { ...state, matched: [] };
  }
}

/** Returns the arguments that a `matchArg` names, as JSON. One with no JSON form is left out, so it never matches. */
export function givenJson(args: unknown, { prerequisites = {} }: GivenRules, withAllArguments = false): string {
  const names = Object.values(prerequisites).flatMap((all) => all.flatMap((it) => it.matchArg ?? []));
  const needed = Object.entries(isObject(args) ? args : {}).filter(
    ([key, value]) => value !== undefined && (withAllArguments || names.includes(key)),
  );
  const members = needed.flatMap(([key, value]) => {
    const json = jsonOf(value, true);
    return json === undefined ? [] : `${JSON.stringify(key)}:${json}`;
  });
  return `{${members.join(",")}}`;
}

/** Reads a list of names, `[name, args]` pairs or calls. */
export function invocations(name: string, list: unknown): Invocation[] {
  if (!Array.isArray(list)) throw new TypeError(`\`${name}\` must be a list, not ${show(list)}`);
  return Array.from(list, (entry: unknown, index) => {
    const [tool, args]: unknown[] = isObject(entry) ? [entry.tool, entry.args] : Array.isArray(entry) ? entry : [entry];
    checkString(`${name}[${index}]'s tool`, tool);
    return { tool, args };
  });
}

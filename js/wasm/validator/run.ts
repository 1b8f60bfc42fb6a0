// Runs `@cfworker/json-schema` one level of a value at a time, by intercepting its calls for subschemas. On its own, it
// would keep every error of a long list, and check a value again for each branch of each union around it.
import { type Evaluated, intercept, type Result, type Schema } from "#cfworker";
import { addNotes, notesFor } from "./evaluated.js";
import { numberFor, schemaFor } from "./stand-ins.js";

/** A schema in the standard form of `src/schema/standard`. */
export interface Prepared {
  root: Schema;
  /** The schemas in `$defs`, keyed by the `$ref` that names each. */
  targets: Record<string, Schema>;
  /** Whether it may have an `unevaluated…` keyword. */
  tracksEvaluated: boolean;
}

// Callbacks that ask Rust about a value, by its id. `Subject` in `src/borrowed.rs` describes them.
export type Read = (id: number) => string;
export type After = (id: number) => number;
export type Passes = (id: number, own: number) => boolean;

interface Subject {
  id: number;
  json: string;
  /** The value's top level. For a list, this is an array of the same length with no items in it. */
  value: unknown;
  /** The index of the item that was last looked at. `itemId` is its id. */
  index: number;
  itemId: number;
}

/** The state of checking one value against one schema. */
interface Level {
  run: Run;
  subject: Subject;
  evaluated: Evaluated;
  /** The subschemas that the value, or the part of it at the key or index `step`, has failed. */
  failures: { keyword: string; schema: Schema; id: number; step: string }[];
  /** How many more members may fail before the rest are skipped. */
  room: number;
}

const VALID: Result = { valid: true, errors: [] };
const INVALID: Result = { valid: false, errors: [] };
/** A verdict that took no more calls than this is cheaper to repeat than to keep. */
const FEW_CALLS = 64;
/** Rust accepts values too deep for JavaScript's stack, so a value is checked in bands of this many levels. */
const BAND = 32;

let current: Level | undefined;

// Both paths are relative to the current level: `path` is like `/name`, and `schemaPath` like `/properties/name`.
const validate = intercept((_value, schema, _draft, _targets, _stops, _anchor, path, schemaPath, evaluated) => {
  const level = current as Level;
  const { run, subject } = level;
  const isPart = path !== "";
  // An item that fails `contains` is no fault.
  const mayFail = schemaPath === "/contains";
  if (schema === true || (isPart && !mayFail && level.room <= 0)) return VALID;
  const id = isPart ? run.idOfPart(subject, path.slice(1), schemaPath) : subject.id;
  if (isPart ? run.accepts(id, schema) : run.acceptsInPlace(subject, schema, evaluated && level.evaluated))
    return VALID;
  if (!mayFail) {
    level.failures.push({ keyword: schemaPath.split("/", 2)[1] as string, schema, id, step: path.slice(1) });
    if (isPart) level.room -= 1;
  }
  return INVALID;
});

/** A cache of verdicts, keyed by schema and then by the value's id. */
class Verdicts extends Map<Schema, Map<number, boolean>> {
  note(schema: Schema, id: number, verdict: boolean): boolean {
    this.set(schema, (this.get(schema) ?? new Map()).set(id, verdict));
    return verdict;
  }
}

/** The check of one whole value. */
export class Run {
  private calls = 0;
  private depth = 0;
  /** The parts below the current band, which count as valid until they have been checked. */
  private readonly postponed: [id: number, schema: Schema][] = [];
  private readonly belowBands = new Verdicts();
  /** Verdicts that may depend on a postponed part, and so are cleared when those parts are checked. */
  private readonly verdicts = new Verdicts();

  constructor(
    private readonly prepared: Prepared,
    private readonly read: Read,
    private readonly after: After,
    private readonly passes: Passes,
  ) {}

  accepts(id: number, schema: Schema): boolean {
    if (typeof schema === "boolean") return schema;
    const known = this.belowBands.get(schema)?.get(id) ?? this.verdicts.get(schema)?.get(id);
    if (known !== undefined) return known;
    if (this.depth === BAND) {
      this.postponed.push([id, schema]);
      return this.verdicts.note(schema, id, true);
    }
    const before = this.calls;
    this.depth += 1;
    const verdict = this.acceptsInPlace(this.subjectAt(id), schema);
    this.depth -= 1;
    if (this.depth === 0 && this.postponed.length > 0) {
      this.verdicts.clear();
      for (const [part, own] of this.postponed.splice(0)) this.belowBands.note(own, part, this.accepts(part, own));
      return this.accepts(id, schema);
    }
    return this.calls - before > FEW_CALLS ? this.verdicts.note(schema, id, verdict) : verdict;
  }

  /** Checks a value without descending a level. If it passes, what was evaluated is added to `outerNotes`. */
  acceptsInPlace(subject: Subject, schema: Schema, outerNotes?: Evaluated): boolean {
    if (this.failedOwn(subject.id, schema).length > 0) return false;
    const { errors, level } = this.judge(subject, schema, 1);
    if (errors.length === 0 && outerNotes && this.prepared.tracksEvaluated) addNotes(outerNotes, level.evaluated);
    return errors.length === 0;
  }

  subjectAt(id: number): Subject {
    const json = this.read(id);
    const value = JSON.parse(json);
    return { id, json, value: Array.isArray(value) ? new Array(value[0]) : value, index: 0, itemId: id + 1 };
  }

  /** Finds the id of the member at a key or index. The library walks a list from its start, once for each keyword. */
  idOfPart(subject: Subject, step: string, schemaPath: string): number {
    if (!Array.isArray(subject.value)) {
      const member = (subject.value as Record<string, number>)[step] as number;
      return schemaPath === "/propertyNames" ? member - 1 : member;
    }
    const index = Number(step);
    if (index < subject.index) Object.assign(subject, { index: 0, itemId: subject.id + 1 });
    for (; subject.index < index; subject.index += 1) subject.itemId = this.after(subject.itemId);
    return subject.itemId;
  }

  failedOwn(id: number, schema: Schema): number[] {
    return (typeof schema === "object" && schema.$own?.filter((own) => !this.passes(id, own))) || [];
  }

  /** Runs the library on one level. `errors` are about the value itself, and `level` lists the failed subschemas. */
  judge(subject: Subject, schema: Schema, room: number): { errors: Result["errors"]; level: Level } {
    const { targets, tracksEvaluated } = this.prepared;
    const value = typeof subject.value === "number" ? numberFor(subject.json, schema) : subject.value;
    const level: Level = { run: this, subject, evaluated: notesFor(value, tracksEvaluated), failures: [], room };
    const outer = current;
    current = level;
    this.calls += 1;
    try {
      const given = schemaFor(value, schema);
      return {
        errors: validate(value, given, "2020-12", targets, room === 1, null, "", "", level.evaluated).errors,
        level,
      };
    } finally {
      current = outer;
    }
  }
}

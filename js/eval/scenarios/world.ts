import { ToolResolutionError } from "../../runner/errors.js";
import { ToolDef } from "../../runner/tool.js";
import type { Schema } from "../../schema/types.js";

export type Fields = Record<string, object>;
type Records = Record<string, unknown>;

export const TEXT = { type: "string" };
export const NUMBER = { type: "number" };

/** Normalises a name or an id, so that case and surrounding spaces are ignored. */
export const folded = (text: unknown) => String(text).trim().toLowerCase();

interface Lookup {
  records: Records;
  /** Records that only the stateful form has. */
  decoys?: Records;
  /** Whether the plain form returns its first record for any key. */
  isCanned?: boolean;
  /** Whether the key must match exactly, including its case. */
  isExact?: boolean;
  /** A key that does not match `pattern` makes the tool throw an error with `advice` in it. */
  format?: [pattern: RegExp, advice: string];
  /** In the stateful form, a tool that has to have found something first. */
  after?: string;
}

/** The tools of one run, and what they have been asked. */
export class World {
  readonly called = new Set<string>();
  /** The keys of the records that each tool has returned, in order. */
  readonly #found = new Map<string, string[]>();

  constructor(
    readonly isStateful: boolean,
    readonly prerequisites: Record<string, string[]> = {},
  ) {}

  found(tool: string): string[] {
    return this.#found.get(tool) ?? [];
  }

  note(tool: string, key: string): void {
    this.#found.set(tool, [...this.found(tool), key]);
  }

  /** Makes a tool whose fields are all required. */
  tool(name: string, description: string, fields: Fields, act: (args: Records) => unknown): ToolDef {
    const parameters = { type: "object", properties: fields, required: Object.keys(fields) };
    const callable = (args: Records) => {
      this.called.add(name);
      return act(args);
    };
    return new ToolDef<Schema>({ name, description, parameters, callable, prerequisites: this.prerequisites[name] });
  }

  /** A tool that says the same whatever it is asked. */
  fixed(name: string, description: string, field: string, result: unknown): ToolDef {
    return this.tool(name, description, { [field]: TEXT }, () => result);
  }

  lookup(name: string, description: string, field: string, lookup: Lookup): ToolDef {
    const { records, decoys, isCanned, isExact, format, after } = lookup;
    const entries = Object.entries({ ...records, ...(this.isStateful && decoys) });
    return this.tool(name, description, { [field]: TEXT }, ({ [field]: asked }) => {
      if (format && !format[0].test(String(asked))) throw new TypeError(`${field} must be ${format[1]}.`);
      if (after && this.isStateful && this.found(after).length === 0) throw new Error(`Call ${after} first.`);
      const isMatch = (key: string) => (isExact ? key === asked : folded(key) === folded(asked));
      const entry = isCanned && !this.isStateful ? entries[0] : entries.find(([key]) => isMatch(key));
      if (!entry) throw new ToolResolutionError(`Nothing has the ${field} ${JSON.stringify(asked)}.`);
      this.note(name, entry[0]);
      return entry[1];
    });
  }
}

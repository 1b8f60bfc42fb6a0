// Lists where a value breaks its schema, and which keyword. `src/schema/lent.rs` reads the list and words the errors.
import type { Schema } from "#cfworker";
import { MAX_FIELD_ERRORS } from "../../schema/verdict.js";
import type { Run } from "./run.js";

type Violation = [id: number, keyword: string, detail: unknown];

/** The library's error under one of these only says that a subschema has failed. */
const DELEGATING =
  /^(\$ref|allOf|if|then|else|dependen(cies|tSchemas)|(prefixI|i)tems|(p|patternP|additionalP)roperties)$/;
const MISSING_KEY = /not have (?:required property )?"(.*)"\.$/s;

/**
 * Lists the violations, up to about `budget` in all. The first list is the value's own. A union refers to the lists of
 * its branches by index, which keeps the JSON shallow.
 */
export function violationsOf(run: Run, rootId: number, root: Schema, budget: number): Violation[][] {
  const lists: Violation[][] = [];
  let left = budget;

  function listFor(id: number, schema: Schema): number {
    const place = lists.push([]) - 1;
    if (left > 0) collect(id, schema, lists[place] as Violation[]);
    return place;
  }

  function collect(id: number, schema: Schema, found: Violation[]): void {
    const add = (keyword: string, detail: unknown = null) => {
      left -= 1;
      if (found.length < MAX_FIELD_ERRORS) found.push([id, keyword, detail]);
    };
    const { errors, level } = run.judge(run.subjectAt(id), schema, MAX_FIELD_ERRORS);
    const failuresUnder = (keyword: string) => level.failures.filter((it) => it.keyword === keyword);

    for (const { keyword, error } of errors) {
      const operand = (schema as Record<string, unknown>)[keyword];
      const missing = /^(required|dependen)/.test(keyword) && MISSING_KEY.exec(error);
      if (missing) add("required", missing[1]);
      else if (keyword === "anyOf" || keyword === "oneOf") {
        const failures = failuresUnder(keyword);
        if (failures.length < (operand as unknown[]).length) add("oneOf");
        else
          add(
            "anyOf",
            failures.map((it) => listFor(id, it.schema)),
          );
      } else if (!DELEGATING.test(keyword) && keyword !== "unevaluatedProperties") {
        add(
          keyword === "propertyNames" && operand === false ? "false" : keyword,
          keyword === "type" || typeof operand !== "object" ? operand : null,
        );
      }
    }
    for (const own of run.failedOwn(id, schema)) add("$own", own);
    const explained = new Set<number>();
    for (const { keyword, schema: inner, id: part, step } of level.failures) {
      if (left <= 0 || found.length >= MAX_FIELD_ERRORS) break;
      if (keyword === "unevaluatedProperties") {
        // To the library, a declared key with a wrong value has not been evaluated.
        if (!explained.has(part)) add("additionalProperties", step);
      } else if (keyword === "additionalProperties" && inner === false) add(keyword, step);
      else if (DELEGATING.test(keyword) && keyword !== "if") {
        collect(part, inner, found);
        explained.add(part);
      }
    }
  }

  listFor(rootId, root);
  return lists;
}

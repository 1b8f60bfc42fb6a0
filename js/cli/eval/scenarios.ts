import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { checkScenarios } from "../../eval/scenarios/check.js";
import { COMPACTION_SCENARIOS } from "../../eval/scenarios/compaction.js";
import { SCENARIOS } from "../../eval/scenarios/index.js";
import type { Scenario } from "../../eval/scenarios/types.js";
import { UsageError } from "../exit.js";

export const BUILT_IN = [...SCENARIOS, ...COMPACTION_SCENARIOS];

export async function ownScenarios(path: string | undefined): Promise<Scenario[] | undefined> {
  if (path === undefined) return undefined;
  const { default: exported } = await import(pathToFileURL(resolve(path)).href).catch((error) => {
    throw new UsageError(`cannot load ${path}: ${error?.message ?? error}`);
  });
  const scenarios: Scenario[] = [exported ?? []].flat();
  if (scenarios.length === 0) throw new UsageError(`${path} must export a list of scenarios as its default`);
  checkScenarios(scenarios);
  return scenarios;
}

/** One's own scenario hides a built-in one of the same name. */
export function chosen(names: string[] | undefined, own: Scenario[] | undefined): readonly Scenario[] {
  if (!names) return own ?? SCENARIOS;
  const all = [...new Map([...BUILT_IN, ...(own ?? [])].map((it) => [it.name, it])).values()];
  const named = (name: string) => {
    // `error_recovery` is both a name and a tag.
    const found = [all.filter((it) => it.name === name), all.filter((it) => it.tags?.includes(name))];
    const scenarios = found.find(({ length }) => length > 0);
    if (!scenarios) throw new UsageError(`there is no scenario or tag "${name}". \`llmend eval list\` shows them`);
    return scenarios;
  };
  return [...new Set(names.flatMap(named))];
}

import { ABLATIONS } from "../../eval/run/ablations.js";
import { idealOf } from "../../eval/scenarios/check.js";
import { print } from "../io/output.js";
import { BUILT_IN, ownScenarios } from "./scenarios.js";
import { table } from "./tables.js";

export async function list({ scenariosFrom }: { scenariosFrom?: string }): Promise<void> {
  const scenarios = ((await ownScenarios(scenariosFrom)) ?? BUILT_IN).map((it) => [
    it.name,
    String(idealOf(it)),
    it.description ?? "",
    it.tags?.join(", ") ?? "",
  ]);
  const ablations = Object.entries(ABLATIONS).map(([name, guards]) => [
    name,
    ...Object.values(guards).map((isOn) => (isOn ? "on" : "off")),
  ]);
  await print(`${table([["Scenario", "Ideal calls", "Probes", "Tags"], ...scenarios])}\n\n`);
  await print(`${table([["Ablation", ...Object.keys(ABLATIONS.reforged)], ...ablations])}\n`);
}

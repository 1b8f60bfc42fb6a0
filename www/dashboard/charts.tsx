// Both charts are laid out by the browser, so they fill any width and their text is never scaled.
import { ablationLabel, percent, setupLabel } from "../../js/eval/results/columns.js";
import type { Scored } from "../../js/eval/results/scores.js";
import { fullLabel, wrappable } from "./labels.js";
import { ScrollingPanel } from "./scrolling-panel.js";

const TICKS = [0, 0.25, 0.5, 0.75, 1];
/** With more columns than this, the heat map's headings are written vertically. */
const MOST_WIDE_COLUMNS = 3;

function bySetup(scores: Scored[]) {
  const groups = Map.groupBy(scores, ({ setup }) => setup);
  return Array.from(groups, ([key, members]) => ({ key, members, label: setupLabel(members[0] as Scored) }));
}

function IntervalRow({ it }: { it: Scored }) {
  const line = (kind: string, [from, to]: readonly [number, number]) => (
    <line class={kind} x1={percent(from)} x2={percent(to)} y1="50%" y2="50%" />
  );
  return (
    <div class="chart-row" data-ablation={it.ablation}>
      <span>{wrappable(ablationLabel(it))}</span>
      <svg aria-hidden="true">
        {TICKS.map((tick) => (
          <line key={tick} class="grid" x1={percent(tick)} x2={percent(tick)} y2="100%" />
        ))}
        {it.scenarioInterval && line("band", it.scenarioInterval)}
        {line("wilson", it.wilson)}
        <circle cx={percent(it.score)} cy="50%" r="5" />
      </svg>
      <span class="score">{percent(it.score)}</span>
    </div>
  );
}

/** Each set-up has a heading, a line for each ablation, and its own axis. */
export function IntervalChart({ scores }: { scores: Scored[] }) {
  return (
    <div class="panel intervals" role="img" aria-label="Scores with intervals. The table has the same figures.">
      {bySetup(scores).map(({ key, members, label }) => (
        <div key={key}>
          <strong>{label}</strong>
          {members.map((it) => (
            <IntervalRow key={it.id} it={it} />
          ))}
          <div class="chart-row">
            <svg class="axis" aria-hidden="true">
              {[0, 0.5, 1].map((tick) => (
                <text key={tick} x={percent(tick)} y="16">
                  {tick * 100}%
                </text>
              ))}
            </svg>
          </div>
        </div>
      ))}
    </div>
  );
}

function HeatCell({ it, scenario }: { it: Scored; scenario: string }) {
  const cell = it.scenarios.get(scenario);
  if (!cell) return <td title="Not run">–</td>;
  const score = cell.correct / cell.attempted;
  const title = `${fullLabel(it)}\n${cell.correct} of ${cell.attempted} correct\n${cell.lastError ?? ""}`.trim();
  return (
    <td class="heat" style={{ "--score": score }} title={title}>
      {Math.round(score * 100)}
    </td>
  );
}

/** A row for each scenario, and a column for each configuration. Set-ups are numbered, because their names are long. */
export function HeatMap({ scores, scenarios }: { scores: Scored[]; scenarios: string[] }) {
  const setups = bySetup(scores);
  const columns = setups.flatMap(({ members }) => members);
  return (
    <>
      <ol class="setup-key" aria-label="Set-ups">
        {setups.map(({ key, label }) => (
          <li key={key}>{label}</li>
        ))}
      </ol>
      <ScrollingPanel label="Heat map">
        <table
          class={columns.length > MOST_WIDE_COLUMNS ? "heat-map is-crowded" : "heat-map"}
          style={{ "--columns": columns.length }}
          aria-label="By scenario"
        >
          <thead>
            <tr>
              <th scope="row">Set-up</th>
              {setups.map(({ key, members, label }, index) => (
                <th key={key} scope="col" colSpan={members.length} title={label}>
                  {index + 1}
                </th>
              ))}
            </tr>
            <tr>
              <th scope="row">Ablation</th>
              {columns.map((it) => (
                <th key={it.id} scope="col">
                  <span>{wrappable(ablationLabel(it))}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {scenarios.map((scenario) => (
              <tr key={scenario}>
                <th scope="row">{wrappable(scenario)}</th>
                {columns.map((it) => (
                  <HeatCell key={it.id} it={it} scenario={scenario} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </ScrollingPanel>
    </>
  );
}

import { useMemo, useState } from "preact/hooks";
import {
  COMPARISON_KEY,
  type Column,
  DETAIL_COLUMNS,
  SCORE_COLUMNS,
  SIMULATED_NOTICE,
} from "../../js/eval/results/columns.js";
import { type Scored, scoresOf } from "../../js/eval/results/scores.js";
import type { Totals } from "../../js/eval/results/types.js";
import { HeatMap, IntervalChart } from "./charts.js";
import { Comparison } from "./comparison.js";
import { Controls } from "./controls.js";
import { ScrollingPanel } from "./scrolling-panel.js";
import { type Order, ScoreTable, scenarioColumn, TestTable, tickBoxId } from "./tables.js";
import { firstView, isInScope, isShown, type View } from "./view.js";

/** What is drawn at once stays this small, however many rows there were. */
const PAGE_SIZE = 30;
const MOST_SCENARIOS = 100;
const BY_SCORE: Order = { column: SCORE_COLUMNS.findIndex(({ title }) => title === "Score"), isAscending: false };

function sorted(scores: Scored[], column: Column<Scored> | undefined, sign: number, groupOf: (it: Scored) => string) {
  const rank = (it: Scored) => sign * (column?.value?.(it) ?? sign * Number.MAX_VALUE);
  return scores.toSorted(
    (a, b) => groupOf(a).localeCompare(groupOf(b)) || Number(a.simulated) - Number(b.simulated) || rank(a) - rank(b),
  );
}

export function Dashboard({ totals, showsUnfinished }: { totals: Totals; showsUnfinished: boolean }) {
  const { entries } = totals;
  const ablations = entries.map(({ ablation }) => ablation);
  const [view, setView] = useState(() => firstView(ablations, showsUnfinished));
  const [order, setOrder] = useState(BY_SCORE);
  const [page, setPage] = useState(0);
  const [picked, setPicked] = useState<number[]>([]);

  const { form, suite, grouping } = view;
  const [scenarios, scored] = useMemo(() => {
    const names = new Set(totals.scenarios.flatMap(([name, tags]) => (isInScope(tags, { form, suite }) ? [name] : [])));
    return [[...names], scoresOf(totals.entries, (name) => names.has(name))];
  }, [totals, form, suite]);
  const drawn = scenarios.slice(0, MOST_SCENARIOS);
  const columns: Column<Scored>[] = [...SCORE_COLUMNS, ...DETAIL_COLUMNS, ...drawn.map(scenarioColumn)];
  const groupOf = (it: Scored) => (grouping ? it[grouping] : "");
  const matching = scored.filter((it) => isShown(it, view));
  const ordered = sorted(matching, columns[order.column], order.isAscending ? 1 : -1, groupOf);
  const shown = ordered.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  // A line of the chart says little without the other ablations of its set-up.
  const setups = new Set(shown.map(({ setup }) => setup));
  const charted = matching.filter(({ setup }) => setups.has(setup)).slice(0, PAGE_SIZE * 9);
  const tested = charted.filter(({ againstGuarded }) => againstGuarded);
  const pair = picked.flatMap((id) => scored.find((it) => it.id === id) ?? []);
  const runs = matching.reduce((sum, { attempted }) => sum + attempted, 0);

  function change(changes: Partial<View>): void {
    setView({ ...view, ...changes });
    setPage(0);
    if ("form" in changes || "suite" in changes) setOrder(BY_SCORE);
  }
  const pick = (id: number) =>
    setPicked(picked.includes(id) ? picked.filter((it) => it !== id) : [...picked.slice(-1), id]);
  function closeComparison(): void {
    document.getElementById(tickBoxId(picked.at(-1) as number))?.focus();
    setPicked([]);
  }
  const turn = (label: string, to: number) => (
    <button
      type="button"
      class="button is-outlined"
      disabled={to < 0 || to * PAGE_SIZE >= ordered.length}
      onClick={() => setPage(to)}
    >
      {label}
    </button>
  );

  return (
    <>
      <h1>llmend evaluation</h1>
      {entries.some(({ simulated }) => simulated) && <p class="notice">{SIMULATED_NOTICE}</p>}
      <Controls entries={entries} view={view} onChange={change} />
      <p class="status">
        <output>
          {matching.length} of {entries.length} configurations, {runs.toLocaleString("en")} runs, {scenarios.length}{" "}
          scenarios{scenarios.length > drawn.length && ` (the first ${drawn.length} are shown)`}
        </output>
        {ordered.length > PAGE_SIZE && (
          <span>
            {turn("Previous", page - 1)} Page {page + 1} of {Math.ceil(ordered.length / PAGE_SIZE)}{" "}
            {turn("Next", page + 1)}
          </span>
        )}
      </p>
      {shown.length === 0 ? (
        <p class="notice">Nothing matches these filters.</p>
      ) : (
        <>
          <h2>Scores</h2>
          <p>
            A configuration is a set-up (a model, its server and its settings) with an ablation (the guardrails that
            were switched off). Its score is the share of its runs that were correct. Tick two rows to compare them.
            Scroll the table sideways for more columns.
          </p>
          <ScrollingPanel label="Table of scores">
            <ScoreTable scores={shown} {...{ columns, groupOf, order, picked }} onOrder={setOrder} onPick={pick} />
          </ScrollingPanel>
          {pair.length === 2 && <Comparison {...{ pair, columns, picked }} onClose={closeComparison} />}
          <h2>What the guardrails add</h2>
          <p>
            The dot is the score, and the thin line is its 95% Wilson interval. The pale band is the 95% interval by
            scenario. Use the band to predict the score on other tasks.
          </p>
          <IntervalChart scores={charted} />
          {tested.length > 0 && (
            <>
              <h2>Each ablation against guarded</h2>
              <p>Points is the ablation's score minus the guarded score. {COMPARISON_KEY}</p>
              <ScrollingPanel label="Table of differences">
                <TestTable scores={tested} />
              </ScrollingPanel>
            </>
          )}
          <h2>By scenario</h2>
          <p>
            Each cell is the percentage of runs that were correct. Hover over a cell to see the counts and the last
            error.
          </p>
          <HeatMap scores={shown} scenarios={drawn} />
        </>
      )}
    </>
  );
}

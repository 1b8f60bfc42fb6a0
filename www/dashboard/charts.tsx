import * as Plot from "@observablehq/plot";
import { useLayoutEffect, useRef } from "preact/hooks";
import { ablationLabel, percent, setupLabel } from "../../js/eval/results/columns.js";
import type { Scored } from "../../js/eval/results/scores.js";
import { GUARDED } from "../../js/eval/results/types.js";

const WIDTH = 1180;
const COLOURS = new Map(Object.entries({ [GUARDED]: "var(--accent)", plain_loop: "var(--amber)", bare: "var(--red)" }));

export const fullLabel = (it: Scored) => `${setupLabel(it)}, ${ablationLabel(it)}`;

function Chart({ label, options }: { label: string; options: Plot.PlotOptions }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const plot = Plot.plot({ style: { fontSize: "12px" }, ...options });
    // The box has the label. Plot's own name only the kinds of mark.
    plot.ariaHidden = "true";
    box.current?.replaceChildren(plot);
  });
  return <div class="chart" role="img" aria-label={label} ref={box} />;
}

/** Each set-up has a heading, and under it a line for each ablation. */
export function LiftChart({ scores }: { scores: Scored[] }) {
  const setups = [...Map.groupBy(scores, ({ setup }) => setup).values()];
  const headings = setups.map(([first], index) => ({ y: `setup ${index}`, text: setupLabel(first as Scored) }));
  const lines = scores.map((it) => ({ it, y: `line ${it.id}`, resampled: it.scenarioInterval ?? [] }));
  type Line = (typeof lines)[number];
  const domain = setups.flatMap((members, index) => [`setup ${index}`, ...members.map(({ id }) => `line ${id}`)]);
  const colour = ({ it }: Line) => COLOURS.get(it.ablation) ?? "var(--quiet)";
  const [left, right] = [{ y: "y", frameAnchor: "left" } as const, { y: "y", frameAnchor: "right" } as const];
  const bar = (ends: (line: Line) => number[], style: object) =>
    Plot.ruleY(lines, { y: "y", x1: (it) => ends(it)[0], x2: (it) => ends(it)[1], stroke: colour, ...style });
  const options: Plot.PlotOptions = {
    ...{ width: WIDTH, height: domain.length * 24 + 50, marginLeft: 170, marginRight: 70, marginBottom: 40 },
    x: { domain: [0, 1], tickFormat: "%", grid: true, label: "Score" },
    y: { domain, axis: null },
    color: { type: "identity" },
    marks: [
      Plot.text(headings, {
        ...left,
        text: "text",
        dx: -165,
        fontWeight: 600,
        lineWidth: 90,
        textOverflow: "ellipsis",
      }),
      Plot.text(lines, { ...left, text: ({ it }) => ablationLabel(it), dx: -150 }),
      bar(({ resampled }) => resampled, { strokeWidth: 12, strokeOpacity: 0.22 }),
      bar(({ it }) => it.wilson, { strokeWidth: 2 }),
      Plot.dot(lines, { y: "y", x: ({ it }) => it.score, fill: colour, r: 5 }),
      Plot.text(lines, { ...right, text: ({ it }) => percent(it.score), dx: 60 }),
    ],
  };
  return <Chart label="Scores with intervals. The table has the same figures." options={options} />;
}

export function HeatMap({ scores, scenarios }: { scores: Scored[]; scenarios: string[] }) {
  const cells = scores.flatMap((it) =>
    scenarios.flatMap((scenario) => {
      const cell = it.scenarios.get(scenario);
      return cell ? [{ ...cell, id: it.id, scenario, score: cell.correct / cell.attempted }] : [];
    }),
  );
  const labels = scores.map((it) => ({ id: it.id, text: `${setupLabel(it)}\n${ablationLabel(it)}` }));
  const place = { x: "scenario", y: "id" };
  const options: Plot.PlotOptions = {
    width: Math.max(WIDTH, 420 + scenarios.length * 28),
    ...{ height: scores.length * 34 + 180, marginLeft: 300, marginRight: 120, marginTop: 175, marginBottom: 5 },
    x: { domain: scenarios, axis: "top", tickRotate: -45, label: null, tickSize: 0 },
    y: { domain: scores.map(({ id }) => id), axis: null, type: "band" },
    color: { domain: [0, 1], scheme: "blues", type: "linear" },
    marks: [
      Plot.text(labels, {
        y: "id",
        text: "text",
        frameAnchor: "left",
        dx: -295,
        lineWidth: 24,
        textOverflow: "ellipsis",
      }),
      Plot.cell(cells, {
        ...place,
        fill: "score",
        stroke: "var(--line)",
        title: (it) => `${it.scenario}: ${it.correct} of ${it.attempted}\n${it.lastError ?? ""}`,
      }),
      Plot.text(cells, {
        ...place,
        text: ({ score }) => Math.round(score * 100),
        fill: ({ score }) => (score > 0.55 ? "white" : "black"),
        fontSize: 10,
        pointerEvents: "none",
      }),
    ],
  };
  return <Chart label="Scores by scenario. The table has the same figures." options={options} />;
}

import { markdownTable } from "markdown-table";
import stringWidth from "string-width";
import {
  ablationLabel,
  COMPARISON_COLUMNS,
  COMPARISON_KEY,
  type Column,
  DETAIL_COLUMNS,
  percent,
  SCORE_COLUMNS,
  SIMULATED_NOTICE,
  setupLabel,
} from "../../eval/results/columns.js";
import type { Comparison, Scored } from "../../eval/results/scores.js";
import { GUARDED } from "../../eval/results/types.js";
import { printable } from "../report/text.js";

/** Lines are padded to their longest cell, so one long name would otherwise widen every line. */
const LONGEST_CELL = 300;
const clipped = (text: string) => (text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text);

export const table = (rows: string[][], shown = printable) =>
  markdownTable(
    rows.map((cells) => cells.map((cell) => shown(clipped(cell)))),
    { stringLength: stringWidth },
  );

/** An underscore within a word means nothing to Markdown. A bare address would become a link. */
const asMarkdown = (text: string) =>
  printable(text).replace(/[\\`*[\]<>|&~$#@]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, "\\$&");

const NAMES: Column<Scored>[] = [
  { title: "Set-up", text: setupLabel },
  { title: "Ablation", text: ablationLabel },
];
const COMPARED = COMPARISON_COLUMNS.map(({ title, text }) => ({
  title,
  text: (it: Scored) => text(it.againstGuarded as Comparison),
}));

const rowsOf = (scores: Scored[], columns: Column<Scored>[]) => [
  columns.map(({ title }) => title),
  ...scores.map((it) => columns.map(({ text }) => text(it))),
];
const compared = (scores: Scored[]) => scores.filter(({ againstGuarded }) => againstGuarded);
const notices = (scores: Scored[]) => (scores.some(({ simulated }) => simulated) ? [SIMULATED_NOTICE] : []);
const page = (blocks: string[]) => `${blocks.join("\n\n")}\n`;

export function terminalReport(scores: Scored[]): string {
  const tests = compared(scores);
  return page([
    ...notices(scores),
    table(rowsOf(scores, [...NAMES, ...SCORE_COLUMNS, ...DETAIL_COLUMNS.slice(0, 5)])),
    ...(tests.length > 0 ? ["Against guarded:", table(rowsOf(tests, [...NAMES, ...COMPARED])), COMPARISON_KEY] : []),
  ]);
}

export function compactReport(scores: Scored[]): string {
  const line = (it: Scored) => printable(`${percent(it.score).padStart(6)}  ${setupLabel(it)}, ${ablationLabel(it)}`);
  return page([...notices(scores), scores.map(line).join("\n")]);
}

export function progressReport(scores: Scored[]): string {
  const runs = (it: Scored) => Array.from(it.scenarios.values(), ({ attempted }) => attempted).sort((a, b) => a - b);
  const columns: Column<Scored>[] = [
    { title: "Runs", text: (it) => String(it.attempted) },
    { title: "Scenarios", text: (it) => String(it.scenarios.size) },
    { title: "Runs of each", text: (it) => [...new Set([runs(it)[0], runs(it).at(-1)])].join(" to ") },
  ];
  return page([...notices(scores), table(rowsOf(scores, [...NAMES, ...columns]))]);
}

const VIEWS = {
  "By family": "family",
  "By backend": "backend",
  "Native against prompt": "mode",
  "By replay policy": "reasoning_replay",
} as const;

export function markdownReport(scores: Scored[]): string {
  const section = (title: string, members: Scored[], columns: Column<Scored>[], ...notes: string[]) =>
    members.length > 0 ? [`## ${title}`, table(rowsOf(members, columns), asMarkdown), ...notes] : [];
  const real = scores.filter(({ simulated }) => !simulated);
  const guarded = real.filter(({ ablation }) => ablation === GUARDED);
  const views = Object.entries(VIEWS).flatMap(([title, field]) => {
    if (new Set(guarded.map((it) => it[field])).size < 2) return [];
    const sorted = guarded.toSorted((a, b) => a[field].localeCompare(b[field], "en"));
    return section(title, sorted, [{ title: "Group", text: (it) => it[field] }, ...NAMES, ...SCORE_COLUMNS]);
  });
  const all = [...NAMES, ...SCORE_COLUMNS, ...DETAIL_COLUMNS];
  const simulated = scores.filter((it) => it.simulated);
  return page([
    "# Evaluation",
    ...notices(scores),
    ...section("Leaderboard", real, all),
    ...section("Against guarded", compared(scores), [...NAMES, ...COMPARED], COMPARISON_KEY),
    ...views,
    ...section("Simulated", simulated, all),
  ]);
}

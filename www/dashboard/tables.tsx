import { Fragment } from "preact";
import {
  ablationLabel,
  COMPARISON_COLUMNS,
  COMPARISON_KEY,
  type Column,
  percent,
  setupLabel,
  signed,
} from "../../js/eval/results/columns.js";
import type { Scored } from "../../js/eval/results/scores.js";
import { fullLabel } from "./charts.js";

export interface Order {
  /** An index into the columns. */
  column: number;
  isAscending: boolean;
}

export function scenarioColumn(title: string): Column<Scored> {
  const value = ({ scenarios }: Scored) => {
    const cell = scenarios.get(title);
    return cell ? cell.correct / cell.attempted : null;
  };
  return { title, value, text: (it) => percent(value(it)), isRate: true };
}

const Names = ({ it }: { it: Scored }) => (
  <>
    <th scope="row">{setupLabel(it)}</th>
    <td class="words">{ablationLabel(it)}</td>
  </>
);

interface ScoreTableProps {
  scores: Scored[];
  columns: Column<Scored>[];
  groupOf(it: Scored): string;
  order: Order;
  onOrder(order: Order): void;
  picked: number[];
  onPick(id: number): void;
}

export function ScoreTable({ scores, columns, groupOf, order, onOrder, picked, onPick }: ScoreTableProps) {
  const heading = ({ title, value }: Column<Scored>, column: number) => {
    const isSorted = order.column === column;
    const sort = () => onOrder({ column, isAscending: isSorted && !order.isAscending });
    return (
      <th key={column} aria-sort={isSorted ? (order.isAscending ? "ascending" : "descending") : undefined}>
        {value ? (
          <button type="button" onClick={sort}>
            {title}
          </button>
        ) : (
          title
        )}
      </th>
    );
  };
  const row = (it: Scored) => (
    <tr key={it.id}>
      <td>
        <input
          type="checkbox"
          aria-label={`Compare ${fullLabel(it)}`}
          checked={picked.includes(it.id)}
          onChange={() => onPick(it.id)}
        />
      </td>
      <Names it={it} />
      {columns.map(({ title, text }) => (
        <td key={title}>{text(it)}</td>
      ))}
    </tr>
  );
  return (
    <table aria-label="Scores">
      <thead>
        <tr>
          <th>Compare</th>
          <th class="words">Set-up</th>
          <th class="words">Ablation</th>
          {columns.map(heading)}
        </tr>
      </thead>
      <tbody>
        {Array.from(Map.groupBy(scores, groupOf), ([group, members]) => (
          <Fragment key={group}>
            {group && (
              <tr class="group">
                <th colSpan={columns.length + 3}>{group}</th>
              </tr>
            )}
            {members.map(row)}
          </Fragment>
        ))}
      </tbody>
    </table>
  );
}

export function TestTable({ scores }: { scores: Scored[] }) {
  return (
    <table aria-label="Against guarded">
      <caption>{COMPARISON_KEY}</caption>
      <thead>
        <tr>
          <th class="words">Set-up</th>
          <th class="words">Ablation</th>
          {COMPARISON_COLUMNS.map(({ title }) => (
            <th key={title}>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {scores.map((it) => (
          <tr key={it.id}>
            <Names it={it} />
            {COMPARISON_COLUMNS.map(({ title, text }) => (
              <td key={title}>{it.againstGuarded && text(it.againstGuarded)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function PairTable({ pair, columns }: { pair: Scored[]; columns: Column<Scored>[] }) {
  const difference = ({ value, isRate }: Column<Scored>) => {
    const [first, second] = pair.map((it) => value?.(it));
    if (first == null || second == null) return "";
    return isRate ? `${signed((second - first) * 100)} points` : signed(second - first);
  };
  return (
    <table aria-label="Comparison">
      <thead>
        <tr>
          <th class="words">Measure</th>
          {pair.map((it) => (
            <th key={it.id}>{fullLabel(it)}</th>
          ))}
          <th>Second less first</th>
        </tr>
      </thead>
      <tbody>
        {columns.map((column) => (
          <tr key={column.title}>
            <th scope="row">{column.title}</th>
            {pair.map((it) => (
              <td key={it.id}>{column.text(it)}</td>
            ))}
            <td>{difference(column)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

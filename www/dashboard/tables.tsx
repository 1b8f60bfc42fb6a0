import { Fragment } from "preact";
import { COMPARISON_COLUMNS, type Column, percent } from "../../js/eval/results/columns.js";
import type { Scored } from "../../js/eval/results/scores.js";
import { fullLabel, Name } from "./labels.js";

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

export const tickBoxId = (id: number) => `compare-${id}`;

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
      <td class="tick">
        <input
          type="checkbox"
          id={tickBoxId(it.id)}
          aria-label={`Compare ${fullLabel(it)}`}
          checked={picked.includes(it.id)}
          onChange={() => onPick(it.id)}
        />
      </td>
      <th scope="row">
        <Name it={it} />
      </th>
      {columns.map(({ title, text }) => (
        <td key={title}>{text(it)}</td>
      ))}
    </tr>
  );
  return (
    <table class="figures" aria-label="Scores">
      <thead>
        <tr>
          <th class="tick">
            <span class="unseen">Compare</span>
          </th>
          <th class="words">Configuration</th>
          {columns.map(heading)}
        </tr>
      </thead>
      <tbody>
        {Array.from(Map.groupBy(scores, groupOf), ([group, members]) => (
          <Fragment key={group}>
            {group && (
              <tr class="group">
                <th colSpan={columns.length + 2}>{group}</th>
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
    <table class="figures" aria-label="Against guarded">
      <thead>
        <tr>
          <th class="words">Configuration</th>
          {COMPARISON_COLUMNS.map(({ title }) => (
            <th key={title}>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {scores.map((it) => (
          <tr key={it.id}>
            <th scope="row">
              <Name it={it} />
            </th>
            {COMPARISON_COLUMNS.map(({ title, text }) => (
              <td key={title}>{it.againstGuarded && text(it.againstGuarded)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

import { useLayoutEffect, useRef } from "preact/hooks";
import { type Column, signed } from "../../js/eval/results/columns.js";
import type { Scored } from "../../js/eval/results/scores.js";
import { Name, wrappable } from "./labels.js";

interface Props {
  pair: Scored[];
  columns: Column<Scored>[];
  /** Changes whenever another row is ticked. */
  picked: number[];
  onClose(): void;
}

export function Comparison({ pair, columns, picked, onClose }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  // The ticked box may be a screen or more above the comparison, so take the reader there.
  useLayoutEffect(() => {
    heading.current?.focus({ preventScroll: true });
    heading.current?.scrollIntoView();
  }, [picked]);
  const change = ({ value, isRate }: Column<Scored>) => {
    const [first, second] = pair.map((it) => value?.(it));
    if (first == null || second == null) return "";
    const difference = second - first;
    return isRate ? signed(difference * 100) : signed(difference, Number.isInteger(difference) ? 0 : 1);
  };
  return (
    <section class="comparison">
      <header>
        <h2 ref={heading} tabIndex={-1}>
          Comparison
        </h2>
        <button type="button" class="button is-outlined" onClick={onClose}>
          Close
        </button>
      </header>
      <p>The change is the second value minus the first. For percentages, it is in percentage points.</p>
      <div class="panel">
        <table aria-label="Comparison">
          <thead>
            <tr>
              <th class="words">Measure</th>
              {pair.map((it) => (
                <th key={it.id}>
                  <Name it={it} />
                </th>
              ))}
              <th>Change</th>
            </tr>
          </thead>
          <tbody>
            {columns.map((column) => (
              <tr key={column.title}>
                <th scope="row">{wrappable(column.title)}</th>
                {pair.map((it) => (
                  <td key={it.id}>{column.text(it)}</td>
                ))}
                <td>{change(column)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

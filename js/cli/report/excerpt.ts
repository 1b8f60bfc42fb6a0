import stringWidth from "string-width";
import { keepBothEnds, keepEnd, keepStart } from "./clip.js";
import type { Line, Source } from "./source.js";
import { paint, type Style } from "./text.js";

export interface Mark {
  start: number;
  end: number;
  style: Style;
}

const DEFAULT_COLUMNS = 100;
const FEWEST_COLUMNS = 40;
const MOST_COLUMNS = 160;

/** Shows the marked text with carets under it, as a compiler does. A long span shows only its first and last lines. */
export function excerpt(source: Source, mark: Mark, replacement = ""): string[] {
  const first = source.lineAt(mark.start);
  // A line feed that ends the span does not bring in the next line.
  const last = source.lineAt(Math.max(mark.start, mark.end - 1));
  const digits = String(last.number).length;
  const gutter = (label: string | number, bar = "|") => paint("cyan", ` ${String(label).padStart(digits)} ${bar}`);
  const screen = Math.min(Math.max(process.stderr.columns || DEFAULT_COLUMNS, FEWEST_COLUMNS), MOST_COLUMNS);
  const columns = screen - stringWidth(`${gutter("")} `) - 1;

  function underlined(line: Line): string[] {
    const { before, marked, after } = windowOn(source.text, line, mark, columns);
    const carets = "^".repeat(Math.max(stringWidth(marked), 1));
    return [
      `${gutter(line.number)} ${before}${marked}${after}`.trimEnd(),
      `${gutter("")} ${" ".repeat(stringWidth(before))}${paint(mark.style, carets)}`,
    ];
  }

  const rows = underlined(first);
  if (last.number > first.number + 1) rows.push(gutter("", ":"));
  if (last.number > first.number) rows.push(...underlined(last));
  if (replacement !== "") {
    const verb = mark.start === mark.end ? "inserted" : "replaced with";
    const shown = keepBothEnds(replacement, columns - `${verb}: `.length);
    rows.push(`${gutter("", "=")} ${verb}: ${paint("green", shown)}`);
  }
  return rows;
}

/** Divides the columns between the marked part of a line and the text on each side of it. */
function windowOn(text: string, line: Line, mark: Mark, columns: number) {
  const start = Math.max(mark.start, line.start);
  const end = Math.min(mark.end, line.end);
  const [left, right] = [text.slice(line.start, start), text.slice(end, line.end)];
  const leastAfter = stringWidth(keepStart(right, Math.floor(columns / 4)));
  const leastBefore = stringWidth(keepEnd(left, Math.floor(columns / 4)));

  const marked = keepBothEnds(text.slice(start, end), columns - leastBefore - leastAfter);
  const room = columns - stringWidth(marked);
  const before = keepEnd(left, Math.max(room - leastAfter, 1));
  return { before, marked, after: keepStart(right, Math.max(room - stringWidth(before), 1)) };
}

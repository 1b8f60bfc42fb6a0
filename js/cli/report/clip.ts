// Clips text to a number of terminal columns. The time taken depends on the columns, and not on the text's length.
import stringWidth from "string-width";
import { printable } from "./text.js";

const ELLIPSIS = "…";
/** Tabs are shown as spaces. Terminals differ on tab stops, so carets would not line up under a real tab. */
const TAB = "    ";
/** Room for accents and emoji, which take several code units a column. */
const UNITS_PER_COLUMN = 4;
const PLAIN_ASCII = /^[ -~]*$/;

const graphemes = new Intl.Segmenter();

/** The text to print for each grapheme. */
function cellsOf(text: string): string[] {
  if (PLAIN_ASCII.test(text)) return [...text];
  return Array.from(graphemes.segment(text), ({ segment }) => (segment === "\t" ? TAB : printable(segment)));
}

/** Takes as much as fits from one end of the text. If the text is cut, a column is left for the ellipsis. */
function fit(text: string, columns: number, from: "start" | "end"): { shown: string; isCut: boolean } {
  const reach = columns * UNITS_PER_COLUMN;
  const cells = from === "start" ? cellsOf(text.slice(0, reach)) : cellsOf(text.slice(-reach)).reverse();
  let room = columns;
  const overflow = cells.findIndex((cell) => {
    room -= PLAIN_ASCII.test(cell) ? cell.length : stringWidth(cell);
    return room < 0;
  });
  const fitting = overflow === -1 ? cells : cells.slice(0, overflow);
  const isCut = overflow !== -1 || text.length > reach;
  const kept = isCut ? fitting.slice(0, -1) : fitting;
  return { shown: (from === "start" ? kept : kept.reverse()).join(""), isCut };
}

export function keepStart(text: string, columns: number): string {
  const { shown, isCut } = fit(text, columns, "start");
  return isCut ? shown + ELLIPSIS : shown;
}

export function keepEnd(text: string, columns: number): string {
  const { shown, isCut } = fit(text, columns, "end");
  return isCut ? ELLIPSIS + shown : shown;
}

export function keepBothEnds(text: string, columns: number): string {
  const { shown, isCut } = fit(text, columns, "start");
  if (!isCut) return shown;
  const half = Math.floor(columns / 2);
  return fit(text, half, "start").shown + ELLIPSIS + fit(text, half, "end").shown;
}

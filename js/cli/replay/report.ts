// A replayed exchange, for a terminal.
import type { ProxyNote } from "../../proxy/types.js";
import { keepStart } from "../report/clip.js";
import { paint, printable, type Style } from "../report/text.js";
import type { Entry } from "./read.js";
import type { Difference, Verdict } from "./verdict.js";

/** Longer text is cut to this width. `--json` shows all of it. */
const COLUMNS = 300;
/** How many characters of two texts are shown before their first difference. */
const LEAD = 40;
const STYLES: Record<Verdict["verdict"], Style> = { same: "green", differs: "red", skipped: "yellow" };

const row = (label: string, text: string) => `  ${printable(label).padEnd(9)} ${keepStart(text, COLUMNS)}`;

export function reportOf({ line, id, protocol }: Entry, { verdict, reason, differences, result }: Verdict): string[] {
  const { outcome, notes, calls, text, error } = result;
  const name = paint("bold", `line ${line}:`, process.stdout);
  const judged = paint(STYLES[verdict], verdict, process.stdout);
  return [
    `${name} ${judged} ${printable(`(${outcome}, ${protocol}, id ${id})`)}`,
    ...(reason ? [row("reason", reason)] : []),
    ...notes.map(noteRow),
    ...(text ? [row("text", text)] : []),
    ...calls.map((call) => row("call", `${call.name} ${call.arguments}`)),
    ...(error ? [row("error", `${result.status} ${error.code}: ${error.message}`)] : []),
    ...differences.flatMap(differenceRows),
  ];
}

function noteRow({ kind, reason, tool, detail }: ProxyNote): string {
  return row(kind, `${tool === undefined ? reason : `${tool} (${reason})`}${detail ? `: ${detail}` : ""}`);
}

function differenceRows({ in: part, recorded, replayed }: Difference): string[] {
  const [before = "", after = ""] = [recorded, replayed].map((it) => [it].flat().join("; ") || "(none)");
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared += 1;
  const shown = (text: string) => (shared > LEAD ? `…${text.slice(shared - LEAD)}` : text);
  return [
    paint("red", row("recorded", `${part}: ${shown(before)}`), process.stdout),
    paint("green", row("replayed", `${part}: ${shown(after)}`), process.stdout),
  ];
}

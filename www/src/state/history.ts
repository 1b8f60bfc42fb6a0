// Sorts what is stored into the history: replaced text, and the work of other tabs and earlier visits.
import { isSaved, type Saved } from "./saved.js";
import { readAll, remove } from "./storage.js";
import { ownTexts, TEXT_NAMES, TEXTS, textIn } from "./texts.js";

/** Typed text is counted apart from the rest, so that a run of replies from a model cannot push it out. */
export const MAX_ENTRIES = 50;
/** A recent copy may be the work of a tab that is still open, and that tab needs it after a reload. */
const KEEP_COPIES_MS = 24 * 60 * 60 * 1000;

export interface Entry {
  saved: Saved;
  /** Its own key, and then those of older values with the same texts. */
  keys: string[];
}

export const hasTyped = ({ workspace, typed }: Saved) => ownTexts(workspace).some((name) => typed.includes(name));

/** Whether restoring `other` over `saved` would change no text. */
export function includes(saved: Saved, other: Saved): boolean {
  const parts = ownTexts(other.workspace).map((name) => TEXTS[name].part);
  return TEXT_NAMES.filter((name) => parts.includes(TEXTS[name].part)).every(
    (name) => textIn(saved.workspace, name) === textIn(other.workspace, name),
  );
}

/** The values that can be read, newest first, and those that cannot. The latter are never changed or pruned. */
export async function readStored() {
  const readable: [key: string, saved: Saved][] = [];
  const unreadable: [key: string, value: unknown][] = [];
  for (const [key, value] of await readAll()) {
    if (isSaved(value)) readable.push([key, value]);
    else unreadable.push([key, value]);
  }
  return { readable: readable.sort(([, a], [, b]) => b.time - a.time), unreadable };
}

/** Newest first. It also deletes old copies, and entries that are past the limit. `tabKey` is this tab's own. */
export async function readHistory(tabKey: string) {
  const { readable, unreadable } = await readStored();
  const entries: Entry[] = [];
  const stale: string[] = [];
  for (const [key, saved] of readable) {
    if (key === tabKey) continue;
    const isEmpty = ownTexts(saved.workspace).length === 0;
    const isTyped = hasTyped(saved);
    const newer = entries.find((entry) => includes(entry.saved, saved) && (!isTyped || hasTyped(entry.saved)));
    if (isEmpty || newer) {
      if (!isEmpty) newer?.keys.push(key);
      // The newest value may be the only one with the theme and the settings.
      if (Date.now() - saved.time > KEEP_COPIES_MS && key !== newestTab(readable)?.[0]) stale.push(key);
    } else if (entries.filter((entry) => hasTyped(entry.saved) === isTyped).length < MAX_ENTRIES) {
      entries.push({ saved, keys: [key] });
    } else stale.push(key);
  }
  await remove(stale);
  return { entries, unreadable };
}

/** The work of the tab that changed last, which a new tab starts from. */
export const newestTab = (readable: [string, Saved][]) => readable.find(([, saved]) => !saved.replacedBy);

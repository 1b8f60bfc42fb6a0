// This tab's work, and every way in which it changes. Each change is saved at once.
import type { Workspace } from "../../../js/playground/workspace.js";
import { Cell } from "./cell.js";
import { FIRST } from "./examples.js";
import { newestTab, readHistory, readStored } from "./history.js";
import { dismiss, notify } from "./notices.js";
import { type Cause, type Saved, VERSION, whyUnreadable } from "./saved.js";
import { clearStorage, newKey, openStorage, rememberTabKey, save } from "./storage.js";
import { changedTexts, ownTexts, type Part, partOf, partsWith, TEXTS, type TextName, textIn } from "./texts.js";

export const work = new Cell<Saved>({ version: VERSION, time: 0, workspace: FIRST, typed: [] });
/** Counts replacements, so that the Stream view can start again after each. */
export const replacements = new Cell(0);
/** Each tab saves under a key of its own, so two tabs never overwrite each other. */
let tabKey = newKey();
let reply: AbortController | undefined;
/** The texts that the notice about replaced text offers to bring back. */
let offered: [name: TextName, text: string][] = [];

export const listHistory = () => readHistory(tabKey);
/** Reading the history also deletes what is past its limit. */
const pruneHistory = () => void listHistory();

/** Returns whether this is a reload that found the tab's own work. */
export async function loadWork(): Promise<boolean> {
  const lastKey = await openStorage();
  const { readable, unreadable } = await readStored();
  const own = readable.find(([key]) => key === lastKey);
  // A duplicated tab inherits the key of the original, so only a reload may go on using it.
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (own && navigation?.type === "reload") tabKey = own[0];
  rememberTabKey(tabKey);
  work.value = (own ?? newestTab(readable))?.[1] ?? work.value;
  pruneHistory();
  if (unreadable[0]) {
    const text = `Some saved work ${whyUnreadable(unreadable[0][1])}, so it was not opened. It is unchanged, and you can download or delete it in History.`;
    notify({ topic: "unreadable", text });
  }
  return tabKey === lastKey;
}

export function keep(change: Partial<Saved>): void {
  work.value = { ...work.value, ...change, time: Date.now() };
  save(tabKey, work.value);
}

/** Once the workspace changes, a link in the address bar no longer describes it. Back returns to the link. */
export function leaveLink(): void {
  if (location.hash) history.pushState(null, "", location.pathname + location.search);
}

/** For a change that loses no text: another view, or more of a model's reply. */
export function update(parts: Partial<Workspace>, typed = work.value.typed): void {
  leaveLink();
  keep({ workspace: { ...work.value.workspace, ...parts }, typed });
}

/** For what the user does in a view. Changing a setting does not count as typing. */
export function edit<P extends Part>(part: P, change: Partial<Workspace[P]>): void {
  const { workspace, typed } = work.value;
  const edited = { ...workspace, [part]: { ...workspace[part], ...change } };
  if ("text" in change || "reasoning" in change) reply?.abort();
  // Undo in the editor brings a text back too.
  if (offered.every(([name, text]) => textIn(edited, name) === text)) dismiss("replaced");
  update(edited, [...new Set([...typed, ...changedTexts(workspace, edited)])]);
}

/** The only way to put other text in the workspace. What it replaces goes into the history first. */
export function replace(parts: Partial<Workspace>, cause: Cause, typedInParts: TextName[] = []): void {
  const { workspace: before, typed } = work.value;
  const workspace = { ...before, ...parts };
  const changed = changedTexts(before, workspace);
  if (cause !== "model") {
    reply?.abort();
    dismiss("model");
  }
  dismiss("link", "record");
  const lost = ownTexts(before).filter((name) => changed.includes(name));
  if (lost.length > 0) addToHistory(lost, cause);
  if (cause !== "link") leaveLink();
  keep({ workspace, typed: [...new Set([...typed.filter((name) => !changed.includes(name)), ...typedInParts])] });
  replacements.value += 1;
}

function addToHistory(lost: TextName[], replacedBy: Cause): void {
  const { workspace, typed } = work.value;
  const parts = partsWith(workspace, lost);
  const entry: Saved = {
    version: VERSION,
    time: Date.now(),
    workspace: { ...FIRST, view: workspace.view, ...parts },
    typed: typed.filter((name) => TEXTS[name].part in parts),
    replacedBy,
  };
  save(newKey(), entry);
  pruneHistory();
  const lostTyped = lost.filter((name) => typed.includes(name));
  if (lostTyped.length === 0) return;
  offered = lostTyped.map((name) => [name, textIn(workspace, name)]);
  const action = { label: "Bring it back", run: () => restore(entry) };
  notify({ topic: "replaced", kind: "info", text: "Your own text has been replaced. It is kept in History.", action });
}

export function restore({ workspace, typed }: Saved): void {
  const parts = partsWith(workspace, ownTexts(workspace));
  const view = partOf(workspace.view) in parts ? workspace.view : parts.tools ? "tools" : "repair";
  dismiss("replaced");
  replace(
    { ...parts, view },
    "history",
    typed.filter((name) => TEXTS[name].part in parts),
  );
}

/** For a model's reply. The controller is aborted as soon as anything else changes the model output. */
export function startReply(): AbortController {
  reply?.abort();
  reply = new AbortController();
  return reply;
}

/** Loading the page again also drops what is only in memory: the key, an open record and the editors' undo. */
export async function clearEverything(): Promise<void> {
  reply?.abort();
  try {
    await clearStorage();
    history.replaceState(null, "", location.pathname + location.search);
    location.reload();
  } catch (error) {
    notify({ topic: "storage", text: `The saved work could not be deleted. ${(error as Error).message}` });
  }
}

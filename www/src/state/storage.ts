// Keeps values in IndexedDB, since one input may be three times as large as all of localStorage.
import { type IDBPDatabase, openDB } from "idb";
import { dismiss, notify } from "./notices.js";
import type { Saved } from "./saved.js";
import { TEXT_NAMES, textIn } from "./texts.js";

const NAME = "llmend-playground";
const STORE = "saved";
/** Chromium hands over a value of more than 64 KiB in a second step, which needs the page to be still open. */
const LONG_TEXT = 5000;
const RETRY_MS = 5000;

let database: IDBPDatabase | undefined;
/** What has not reached the database. After a failed write it stays here, so the history still works in this tab. */
const unsaved = new Map<string, Saved>();
let writes = 0;
let hasChanged = false;
let hasFailed = false;
let retry: ReturnType<typeof setTimeout> | undefined;

export const newKey = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Returns the key under which this tab last saved its work. */
export async function openStorage(): Promise<string | undefined> {
  addEventListener("beforeunload", (event) => {
    write();
    if ([...unsaved.values()].some(isAtRisk)) event.preventDefault();
  });
  try {
    const tabKey = sessionStorage.getItem(NAME) ?? undefined;
    database = await openDB(NAME, undefined, { upgrade: (created) => void created.createObjectStore(STORE) });
    return tabKey;
  } catch (error) {
    reportFailure(error);
  }
}

/** Whether leaving the page now may lose typed text. A short write that has been started completes without the page. */
function isAtRisk({ typed, workspace }: Saved): boolean {
  return typed.length > 0 && (hasFailed || TEXT_NAMES.some((name) => textIn(workspace, name).length > LONG_TEXT));
}

export function rememberTabKey(key: string): void {
  try {
    sessionStorage.setItem(NAME, key);
  } catch (error) {
    reportFailure(error);
  }
}

/** Every value by its key, unchecked. */
export async function readAll(): Promise<Map<string, unknown>> {
  const waiting = [...unsaved];
  const stored = new Map<string, unknown>();
  try {
    const store = database?.transaction(STORE).store;
    const [keys = [], values = []] = await Promise.all([store?.getAllKeys(), store?.getAll()]);
    for (const [index, key] of keys.entries()) stored.set(String(key), values[index]);
  } catch (error) {
    reportFailure(error);
  }
  return new Map([...stored, ...waiting]);
}

/** The write starts at once. Values that arrive while it is under way go together in the next one. */
export function save(key: string, value: Saved): void {
  unsaved.set(key, value);
  hasChanged = true;
  if (writes === 0) write();
}

/** All or nothing: a replacement is never stored without the history entry for the text that it replaced. */
async function write(): Promise<void> {
  if (!database || unsaved.size === 0) return;
  const batch = [...unsaved];
  hasChanged = false;
  writes += 1;
  clearTimeout(retry);
  try {
    const transaction = database.transaction(STORE, "readwrite");
    const puts = batch.map(([key, value]) => transaction.store.put(value, key));
    // Without this, the browser waits for the page before it commits, and a reload would abort the write.
    transaction.commit();
    await Promise.all([...puts, transaction.done]);
    for (const [key, value] of batch) if (unsaved.get(key) === value) unsaved.delete(key);
    if (hasFailed) dismiss("storage");
    hasFailed = false;
  } catch (error) {
    reportFailure(error);
    // Room may be made by this tab, by another, or by the browser.
    retry = setTimeout(write, RETRY_MS);
  }
  writes -= 1;
  if (hasChanged) write();
}

export async function remove(keys: string[]): Promise<void> {
  for (const key of keys) unsaved.delete(key);
  await Promise.all(keys.map((key) => database?.delete(STORE, key))).catch(reportFailure);
}

/** Nothing more is saved until the page is loaded again. Throws if the browser refuses. */
export async function clearStorage(): Promise<void> {
  await database?.clear(STORE);
  database = undefined;
  unsaved.clear();
}

/** Reports only the first of a run of failures, so that a dismissed notice does not return with each keystroke. */
function reportFailure(error: unknown): void {
  if (hasFailed) return;
  hasFailed = true;
  const name = error instanceof Error ? error.name : "unknown error";
  const text =
    name === "QuotaExceededError"
      ? "Your latest changes are not saved, because the browser's storage is full. Delete entries in History, or shorten the text."
      : `Your work is not being saved, because the browser does not let this page store it (${name}). Use Share to keep it as a link.`;
  notify({ topic: "storage", text });
}

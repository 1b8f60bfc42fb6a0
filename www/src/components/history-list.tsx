import { useEffect, useState } from "preact/hooks";
import { VIEWS } from "../../../js/playground/workspace.js";
import { type Entry, hasTyped, includes, MAX_ENTRIES } from "../state/history.js";
import { dismiss } from "../state/notices.js";
import { type Cause, whyUnreadable } from "../state/saved.js";
import { remove } from "../state/storage.js";
import { ownTexts, TEXTS, textIn } from "../state/texts.js";
import { clearEverything, listHistory, restore, work } from "../state/work.js";
import { Time } from "./time.js";

const PREVIEW_LENGTH = 200;
const REPLACED_BY: Record<Cause, string> = {
  example: "Replaced by an example",
  link: "Replaced by a link",
  model: "Replaced by a model's reply",
  record: "Replaced by a recorded reply",
  history: "Replaced from History",
};

export function HistoryList({ onDone }: { onDone(): void }) {
  const [stored, setStored] = useState<Awaited<ReturnType<typeof listHistory>>>();
  const refresh = () => listHistory().then(setStored);
  useEffect(() => void refresh(), []);
  const discard = (keys: string[]) => remove(keys).then(refresh);
  const entries = stored?.entries.filter(({ saved }) => !includes(work.value, saved));
  return (
    <div class="dialog-body">
      <p class="quiet">
        Text that was replaced is kept here, in this browser only. So is the work of other tabs and earlier visits. The
        list holds the last {MAX_ENTRIES} entries that you typed, and {MAX_ENTRIES} others.
      </p>
      {entries?.length === 0 && <p class="placeholder">There is no other text to bring back.</p>}
      <ul class="card entries">
        {stored?.unreadable.map(([key, value]) => (
          <UnreadableRow key={key} value={value} onDelete={() => discard([key]).then(() => dismiss("unreadable"))} />
        ))}
        {entries?.map((entry) => (
          <EntryRow key={entry.keys[0]} entry={entry} onRestored={onDone} onDelete={() => discard(entry.keys)} />
        ))}
      </ul>
      <ClearButton onDone={onDone} />
    </div>
  );
}

function EntryRow({ entry: { saved }, onRestored, onDelete }: { entry: Entry; onRestored(): void; onDelete(): void }) {
  const choose = () => {
    restore(saved);
    onRestored();
  };
  return (
    <li class="entry">
      <div class="entry-text">
        <p class="entry-facts">
          <strong>{saved.replacedBy ? REPLACED_BY[saved.replacedBy] : "From another tab or an earlier visit"}</strong>
          {hasTyped(saved) && <span class="badge tone-plain">typed</span>}
          <Time value={saved.time} />
        </p>
        {ownTexts(saved.workspace).map((name) => (
          <p key={name} class="entry-preview">
            <span class="quiet">
              {VIEWS[TEXTS[name].part]}, {TEXTS[name].label}:
            </span>{" "}
            <code>{textIn(saved.workspace, name).trimStart().slice(0, PREVIEW_LENGTH)}</code>
          </p>
        ))}
      </div>
      <div class="entry-actions">
        <button type="button" class="button is-outlined" onClick={choose}>
          Restore
        </button>
        <button type="button" class="button" onClick={onDelete}>
          Delete
        </button>
      </div>
    </li>
  );
}

function UnreadableRow({ value, onDelete }: { value: unknown; onDelete(): void }) {
  const download = () => {
    const href = URL.createObjectURL(new Blob([JSON.stringify(value, null, 2)], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: "llmend-saved-work.json" }).click();
    URL.revokeObjectURL(href);
  };
  return (
    <li class="entry">
      <p class="entry-text">This saved work {whyUnreadable(value)}, and cannot be opened here.</p>
      <div class="entry-actions">
        <button type="button" class="button is-outlined" onClick={download}>
          Download
        </button>
        <button type="button" class="button" onClick={onDelete}>
          Delete
        </button>
      </div>
    </li>
  );
}

/** The first button stays in place as "Cancel", so neither a double click nor a held key can confirm. */
function ClearButton({ onDone }: { onDone(): void }) {
  const [isConfirming, setIsConfirming] = useState(false);
  return (
    <div class="dialog-foot">
      <button type="button" class="button is-outlined" onClick={() => setIsConfirming(!isConfirming)}>
        {isConfirming ? "Cancel" : "Clear saved data…"}
      </button>
      {isConfirming && (
        <>
          <p role="alert">This deletes your current text, this history and all settings. It cannot be undone.</p>
          <button type="button" class="button is-outlined tone-error" onClick={() => clearEverything().then(onDone)}>
            Delete everything
          </button>
        </>
      )}
    </div>
  );
}

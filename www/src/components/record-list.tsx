import { useEffect, useMemo, useState } from "preact/hooks";
import { call } from "../engine/client.js";
import type { Exchange } from "../engine/protocol.js";
import { useCell } from "../state/cell.js";
import { changeRecord, type OpenRecord, record, showReply } from "../state/records.js";
import { Choice } from "./choice.js";
import { Paged } from "./paged.js";
import { figure } from "./panels.js";
import { Time } from "./time.js";

const MAX_NAMED_SKIPS = 3;
const TONES = new Map([
  ["passed", "safe"],
  ["mended", "guess"],
]);

export function RecordList({ onFile, onDone }: { onFile(file: File): void; onDone(): void }) {
  const open = useCell(record);
  return (
    <div class="dialog-body">
      <p class="quiet">
        <code>llmend proxy --record FILE</code> writes down each exchange with a model. Choose that file, or drop it
        anywhere on this page, and then pick a reply to examine. The file is not uploaded.
      </p>
      <div class="dialog-foot">
        <label class="button is-outlined file-button">
          {open ? "Choose another file" : "Choose a file"}
          <input type="file" onChange={({ currentTarget: { files } }) => files?.[0] && onFile(files[0])} />
        </label>
        {open && (
          <p>
            <strong>{open.name}</strong> has {figure(open.exchanges.length)}{" "}
            {open.exchanges.length === 1 ? "exchange" : "exchanges"}.
          </p>
        )}
        {open && <OutcomeField {...open} />}
      </div>
      {open && open.skipped.length > 0 && <Skipped {...open} />}
      {open && <Exchanges {...open} onDone={onDone} />}
    </div>
  );
}

function OutcomeField({ exchanges, outcome }: OpenRecord) {
  const values = ["", ...new Set(exchanges.map((exchange) => exchange.outcome))];
  return (
    <Choice
      label="Outcome"
      values={values}
      value={outcome}
      blank="all"
      onChange={(outcome) => changeRecord({ outcome })}
    />
  );
}

function Skipped({ skipped }: OpenRecord) {
  const named = skipped.slice(0, MAX_NAMED_SKIPS).map(({ line, problem }) => `Line ${line} was skipped: ${problem}.`);
  const rest = skipped.length - named.length;
  return (
    <p class="notice tone-guess">
      {named.join(" ")} {rest > 0 && `Other skipped lines: ${figure(rest)}.`}
    </p>
  );
}

function Exchanges({ exchanges, outcome, shown, onDone }: OpenRecord & { onDone(): void }) {
  const matching = useMemo(() => exchanges.filter((it) => !outcome || it.outcome === outcome), [exchanges, outcome]);
  const current = matching.find(({ line }) => line === shown?.line);
  return (
    <div class="card entries">
      <Paged noun="exchanges" items={matching} current={current}>
        {(exchange) => (
          <ExchangeRow
            key={exchange.line}
            exchange={exchange}
            shownReply={exchange === current ? shown?.reply : undefined}
            onChoose={(reply) => showReply(exchange.line, reply).then(onDone)}
          />
        )}
      </Paged>
    </div>
  );
}

interface RowProps {
  exchange: Exchange;
  shownReply?: number;
  onChoose(reply: number): void;
}

function ExchangeRow({ exchange, shownReply, onChoose }: RowProps) {
  const { line, time, model, outcome, summary, omitted } = exchange;
  // Counting means reading each reply, which is slow for a whole file, so only the rows in sight do it.
  const [{ replies = 0, reason }, setFound] = useState<{ replies?: number; reason?: string }>({});
  useEffect(() => {
    if (omitted) return setFound({ reason: `No reply was kept, since ${omitted}.` });
    call("countReplies", line).then(
      (replies) => setFound({ replies, reason: replies === 0 ? "The model gave no reply." : undefined }),
      ({ message }) => setFound({ reason: `It cannot be read. ${message}` }),
    );
  }, [exchange]);
  return (
    <div class="entry">
      <button type="button" class="entry-text" disabled={reason !== undefined} onClick={() => onChoose(0)}>
        <span class="entry-facts">
          <strong>Line {line}</strong>
          <span class={`badge tone-${TONES.get(outcome) ?? "error"}`}>{outcome}</span>
          <Time value={time} />
          {model && <span>model: {model}</span>}
        </span>
        <code class="entry-preview">{summary}</code>
      </button>
      <div class="entry-actions">
        {reason && <span class="quiet">{reason}</span>}
        {Array.from({ length: replies }, (_, reply) => (
          <button
            key={reply}
            type="button"
            class="button is-outlined"
            aria-current={reply === shownReply}
            onClick={() => onChoose(reply)}
          >
            Reply {reply + 1}
          </button>
        ))}
      </div>
    </div>
  );
}

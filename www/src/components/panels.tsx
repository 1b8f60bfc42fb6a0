// The frames that every view is built of.
import type { ComponentChildren, ComponentProps } from "preact";
import { useId } from "preact/hooks";
import type { Outcome, Verdict } from "../engine/protocol.js";
import { Editor } from "./editor.js";
import { Icon, type IconName } from "./icon.js";

export const figure = (count: number) => count.toLocaleString("en");
export const counted = (count: number, noun: string) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

type InputProps = ComponentProps<typeof Editor> & { note?: string; problem?: string; children?: ComponentChildren };

export function InputPane({ note, problem, children, ...editor }: InputProps) {
  const problemId = useId();
  return (
    <div class="pane">
      <header class="pane-head">
        <h2>{editor.label}</h2>
        {note && <span class="quiet">{note}</span>}
        {children}
      </header>
      <Editor {...editor} problemId={problem && problemId} />
      {problem && (
        <p class="problem" role="alert" id={problemId}>
          {problem}
        </p>
      )}
    </div>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="card" aria-label={title}>
      <header class="card-head">
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** A remark at the foot of a section. */
export const Note = ({ children }: { children: ComponentChildren }) => <p class="note">{children}</p>;

export const Badge = ({ tone, children }: { tone: string; children?: ComponentChildren }) => (
  <span class={`badge tone-${tone}`}>{children ?? tone}</span>
);

const ICONS: Record<string, IconName> = { safe: "check", guess: "warn", lossy: "warn", error: "cross", plain: "play" };

export function Banner({ tone, title, children }: { tone: string; title: string; children?: ComponentChildren }) {
  return (
    <div class={`banner tone-${tone}`}>
      <span class="banner-icon">
        <Icon name={ICONS[tone] ?? "check"} />
      </span>
      <div>
        <strong role="status">{title}</strong>
        {children}
      </div>
    </div>
  );
}

const RISK_SENTENCES = {
  none: "It needed no edit.",
  safe: "Each edit has only one reading.",
  guess: "At least one edit chose among several readings.",
  lossy: "Something that the model wrote was dropped.",
};

interface VerdictProps {
  verdict: Verdict;
  parseError?: string;
  /** Scrolls the editor to the place of the error. */
  onShowError(): void;
}

export function VerdictBanner({ verdict, parseError, onShowError }: VerdictProps) {
  const { success, risk, truncated, editCount, error } = verdict;
  const title = !success ? "Refused" : editCount > 0 ? `Repaired with ${counted(editCount, "edit")}` : "Valid";
  return (
    <Banner tone={!success ? "error" : risk === "none" ? "safe" : risk} title={title}>
      <p>
        {error?.message ??
          (truncated ? "The output was cut off, so the end of the data is missing." : RISK_SENTENCES[risk])}
      </p>
      {error?.position !== undefined && (
        <button type="button" class="text-button" onClick={onShowError}>
          Show this place in the text
        </button>
      )}
      <ParseLine parseError={parseError} />
    </Banner>
  );
}

export function ParseLine({ parseError }: { parseError?: string }) {
  return (
    <p class="parse-line">
      <code>JSON.parse</code> {parseError ? `throws: ${parseError}` : "accepts this text."}
    </p>
  );
}

/** In the place of a report that there is not. */
export function NoReport({ outcome, subject }: { outcome: Outcome<unknown>; subject: string }) {
  if (outcome.invalid) {
    return (
      <Banner tone="guess" title={`Correct the ${subject} to see a result`}>
        <p>The message below its editor says what is wrong.</p>
      </Banner>
    );
  }
  return (
    <Banner tone={outcome.fault ? "error" : "plain"} title={outcome.fault ? "Something went wrong" : "Loading llmend…"}>
      <p>{outcome.fault ?? "It runs in this page. Your text goes nowhere."}</p>
    </Banner>
  );
}

export function Results({ children }: { children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
    <section class="results" aria-label="Result" tabIndex={0}>
      {children}
    </section>
  );
}

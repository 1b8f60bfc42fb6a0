import { useEffect, useMemo, useState } from "preact/hooks";
import { Editor } from "../components/editor.js";
import { Icon } from "../components/icon.js";
import { useFocusing } from "../components/marks.js";
import { Banner, NoReport, ParseLine, Results, Section, VerdictBanner } from "../components/panels.js";
import { useEngine } from "../engine/client.js";
import { LenientKinds } from "./lenient.js";
import { RepairOptions } from "./options.js";
import { markOfRefusal, RepairInputs, type RepairProps } from "./repair.js";

const TOKENS_A_SECOND = [5, 20, 100, 2000];
const SHORTEST_FRAME_MS = 30;
const END = Number.MAX_SAFE_INTEGER;

export function StreamView({ input, onChange }: RepairProps) {
  const prefersStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const [position, setPosition] = useState(prefersStill ? END : 0);
  const [isPlaying, setIsPlaying] = useState(!prefersStill);
  const [speed, setSpeed] = useState(20);
  const request = useMemo(() => ({ input, position }), [input, position]);
  const outcome = useEngine("stream", request);
  const { report } = outcome;

  // The next token waits for the last one's view, so a long text plays more slowly and never piles up.
  useEffect(() => {
    if (!isPlaying || !report || outcome.input !== request) return;
    if (report.verdict) {
      // An edit that makes the text longer then shows its result, too.
      setPosition(END);
      return setIsPlaying(false);
    }
    const tokens = Math.ceil((speed * SHORTEST_FRAME_MS) / 1000);
    const timer = setTimeout(() => setPosition(report.position + tokens), (1000 * tokens) / speed);
    return () => clearTimeout(timer);
  }, [isPlaying, report, outcome.input, request, speed]);

  const focusing = useFocusing();
  const refusal = useMemo(() => markOfRefusal(report?.verdict), [report]);
  const marks = useMemo(() => {
    if (refusal) return [refusal];
    const [start, end] = report?.token ?? [0, 0];
    const all = [
      { start, end, tone: "token" },
      { start: end, end: END, tone: "unsent" },
    ];
    return report && !report.verdict ? all.filter((mark) => mark.start < mark.end) : [];
  }, [report, refusal]);

  const toggle = () => {
    if (!isPlaying && report?.verdict) setPosition(0);
    setIsPlaying(!isPlaying);
  };
  const scrub = (to: number) => {
    setIsPlaying(false);
    setPosition(to);
  };
  const tokens = report?.tokens ?? 0;
  const reached = Math.min(position, tokens);
  return (
    <>
      <RepairInputs
        input={input}
        onChange={onChange}
        problem={outcome.invalid}
        marks={outcome.input?.input === input ? marks : undefined}
        refusal={refusal}
        {...focusing}
      />
      <Results>
        <div class="card player">
          <button
            type="button"
            class="button is-primary is-icon"
            aria-label={isPlaying ? "Pause" : "Play"}
            onClick={toggle}
          >
            <Icon name={isPlaying ? "pause" : "play"} />
          </button>
          <input
            type="range"
            aria-label="Tokens received"
            max={tokens}
            value={reached}
            onInput={({ currentTarget }) => scrub(currentTarget.valueAsNumber)}
          />
          <span class="quiet count">
            {reached} / {tokens}
          </span>
          <select
            aria-label="Speed"
            value={speed}
            onChange={({ currentTarget }) => setSpeed(Number(currentTarget.value))}
          >
            {TOKENS_A_SECOND.map((rate) => (
              <option key={rate} value={rate}>
                {rate} tokens/s
              </option>
            ))}
          </select>
        </div>
        {!report && <NoReport outcome={outcome} subject="schema" />}
        {report?.verdict && (
          <VerdictBanner
            verdict={report.verdict}
            parseError={report.parseError}
            onShowError={() => focusing.onFocus({ mark: refusal, from: "list" })}
          />
        )}
        {report && !report.verdict && (
          <Banner tone="plain" title="The model is still writing">
            <p>The value is provisional, and later text can change it.</p>
            <ParseLine parseError={report.parseError} />
          </Banner>
        )}
        {report && report.verdict?.success !== false && (
          <Section title="Value so far">
            <Editor label="Value so far" text={report.view ?? ""} hint="No value has begun." isJson />
          </Section>
        )}
        <RepairOptions input={input} onChange={onChange} />
        <LenientKinds chosen={input.lenient} onChange={(lenient) => onChange({ lenient })} />
      </Results>
    </>
  );
}

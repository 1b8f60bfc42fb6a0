import { inRunningOrder, isTextStrategy, STRATEGIES, type Strategy } from "../../../js/playground/workspace.js";
import { Icon } from "../components/icon.js";
import { Section } from "../components/panels.js";
import type { DiffPart, RepairReport } from "../engine/protocol.js";

const TAGS = { same: "span", added: "ins", removed: "del", skipped: "i" } as const;
const GROUPS = [
  { isText: true, title: "First, on the text", about: "These turn the model's text into valid JSON." },
  {
    isText: false,
    title: "Then, with the schema",
    about: "These work on the parsed JSON, so they cannot move above the text strategies.",
  },
];

function Diff({ parts }: { parts: DiffPart[] }) {
  return (
    <pre class="diff">
      {parts.map(({ kind, text }, index) => {
        const Tag = TAGS[kind];
        return <Tag key={index}>{text}</Tag>;
      })}
    </pre>
  );
}

/** What a strategy did: its diff, the error that it caused, or a status that says why it has no diff. */
function outcomeOf(
  { name, isOn }: Strategy,
  report?: RepairReport,
): { status?: string; diff?: DiffPart[]; error?: string } {
  const error = report?.error?.strategy === name ? report.error : undefined;
  if (!isOn) return { status: error ? "off, but needed" : "off", error: error?.message };
  if (!report) return {};
  const diff = report.steps.find(({ strategy }) => strategy === name)?.diff;
  // Data that no strategy can fit is reported under the first schema strategy, which did not cause that.
  if (error?.reason === "too-risky" || error?.reason === "truncated") return { diff, error: error.message };
  if (diff?.length) return { diff };
  if (report.success) return { status: "not needed" };
  return { status: diff ? "made no edit" : "not reached" };
}

interface Props {
  chosen: Strategy[];
  report?: RepairReport;
  onChange(chosen: Strategy[]): void;
}

/** Each strategy's switch, above what it did, in the order in which they run. */
export function Strategies({ chosen, report, onChange }: Props) {
  const strategies = inRunningOrder(chosen);

  const moveButton = (moved: Strategy, way: "up" | "down") => {
    const from = strategies.indexOf(moved);
    const to = from + (way === "up" ? -1 : 1);
    const displaced = strategies[to];
    const canMove = displaced !== undefined && isTextStrategy(displaced) === isTextStrategy(moved);
    const move = (button: HTMLElement) => {
      if (canMove) onChange(strategies.with(from, displaced).with(to, moved));
      // An element that is moved in the document loses the focus.
      requestAnimationFrame(() => button.focus());
    };
    return (
      <button
        type="button"
        class="button is-icon is-small"
        aria-label={`Move ${moved.name} ${way}`}
        aria-disabled={!canMove}
        onClick={({ currentTarget }) => move(currentTarget)}
      >
        <Icon name={way} />
      </button>
    );
  };

  const row = (strategy: Strategy) => {
    const { name, isOn } = strategy;
    const { status, diff = [], error } = outcomeOf(strategy, report);
    const toggle = () => onChange(strategies.with(strategies.indexOf(strategy), { name, isOn: !isOn }));
    return (
      <li key={name} class="step">
        <div class="step-head">
          <label>
            <input type="checkbox" class="switch" checked={isOn} onChange={toggle} />
            <code>{name}</code>
          </label>
          <span class="quiet step-about">{STRATEGIES[name]}</span>
          <span class="quiet step-status">{status}</span>
          {moveButton(strategy, "up")}
          {moveButton(strategy, "down")}
        </div>
        {diff.length > 0 && <Diff parts={diff} />}
        {error && <p class="step-error">{error}</p>}
      </li>
    );
  };

  return (
    <Section title="Strategies" aside={<span class="quiet">order changes the diffs, not the data</span>}>
      <div class="rows">
        {GROUPS.map(({ isText, title, about }) => (
          <div key={title}>
            <div class="group-head">
              <h3>{title}</h3>
              <p class="quiet">{about}</p>
            </div>
            <ol class="rows">{strategies.filter((it) => isTextStrategy(it) === isText).map(row)}</ol>
          </div>
        ))}
      </div>
    </Section>
  );
}

import { type RepairInput, RISKS, STRATEGIES } from "../../../js/playground/workspace.js";
import { Icon } from "../components/icon.js";
import { Section } from "../components/panels.js";
import type { DiffPart, RepairReport } from "../engine/protocol.js";

const TAGS = { same: "span", added: "ins", removed: "del", skipped: "i" } as const;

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

interface Props {
  input: RepairInput;
  steps: RepairReport["steps"];
  onChange(change: Partial<RepairInput>): void;
}

/** Each strategy's switch, above what it did. */
export function Strategies({ input: { strategies, maxRisk }, steps, onChange }: Props) {
  const move = (from: number, to: number, button: HTMLElement) => {
    const [moved, displaced] = [strategies[from], strategies[to]];
    if (moved && displaced) onChange({ strategies: strategies.with(from, displaced).with(to, moved) });
    // An element that is moved in the document loses the focus.
    requestAnimationFrame(() => button.focus());
  };
  const risk = (
    <label class="inline-field">
      Highest risk allowed
      <select
        value={maxRisk}
        onChange={({ currentTarget }) => onChange({ maxRisk: currentTarget.value as typeof maxRisk })}
      >
        {RISKS.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
  return (
    <Section title="Strategies" aside={risk}>
      <ol class="rows">
        {strategies.map(({ name, isOn }, index) => {
          const step = steps.find(({ strategy }) => strategy === name);
          const toggle = () => onChange({ strategies: strategies.with(index, { name, isOn: !isOn }) });
          return (
            <li key={name} class="step">
              <div class="step-head">
                <label>
                  <input type="checkbox" class="switch" checked={isOn} onChange={toggle} />
                  <code>{name}</code>
                </label>
                <span class="quiet step-about">{STRATEGIES[name]}</span>
                <span class="quiet step-status">
                  {!isOn ? "off" : step?.diff.length || step?.error ? "" : "no change"}
                </span>
                {(["up", "down"] as const).map((way) => {
                  const to = index + (way === "up" ? -1 : 1);
                  return (
                    <button
                      key={way}
                      type="button"
                      class="button is-icon is-small"
                      aria-label={`Move ${name} ${way}`}
                      aria-disabled={!strategies[to]}
                      onClick={({ currentTarget }) => move(index, to, currentTarget)}
                    >
                      <Icon name={way} />
                    </button>
                  );
                })}
              </div>
              {step && step.diff.length > 0 && <Diff parts={step.diff} />}
              {step?.error && <p class="step-error">{step.error}</p>}
            </li>
          );
        })}
      </ol>
    </Section>
  );
}

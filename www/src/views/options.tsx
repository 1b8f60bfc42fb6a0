import type { ComponentChildren } from "preact";
import {
  type RepairInput,
  RISKS,
  TIME_ZONES,
  type TimeZoneChoice,
  TRUNCATIONS,
} from "../../../js/playground/workspace.js";
import { Choice } from "../components/choice.js";
import { Section } from "../components/panels.js";

export function OptionRow({ about, children }: { about: string; children: ComponentChildren }) {
  return (
    <div class="row option">
      {children}
      <span class="quiet">{about}</span>
    </div>
  );
}

export function TimeZoneRow({
  value = "",
  onChange,
}: {
  value?: TimeZoneChoice;
  onChange(value: TimeZoneChoice): void;
}) {
  return (
    <OptionRow about='For a time with no zone, under "type": "Date"'>
      <Choice label="Time zone" values={TIME_ZONES} blank="none" value={value} onChange={onChange} />
    </OptionRow>
  );
}

/** The options that the Repair and Stream views share. */
export function RepairOptions({
  input,
  onChange,
}: {
  input: RepairInput;
  onChange(change: Partial<RepairInput>): void;
}) {
  const { maxRisk, truncation = "recover", timeZone } = input;
  return (
    <Section title="Options">
      <div class="rows">
        <OptionRow about="A repair that needs a riskier edit is refused">
          <Choice
            label="Highest risk allowed"
            values={RISKS}
            value={maxRisk}
            onChange={(maxRisk) => onChange({ maxRisk })}
          />
        </OptionRow>
        <OptionRow about="What to do with output that is cut off">
          <Choice
            label="Truncation"
            values={TRUNCATIONS}
            value={truncation}
            onChange={(truncation) => onChange({ truncation })}
          />
        </OptionRow>
        <TimeZoneRow value={timeZone} onChange={(timeZone) => onChange({ timeZone })} />
      </div>
    </Section>
  );
}

import type { ComponentProps } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { RepairInput } from "../../../js/playground/workspace.js";
import { EditList, markOf } from "../components/edit-list.js";
import { Editor, type Focus } from "../components/editor.js";
import { FinishReasonField } from "../components/finish-reason.js";
import type { Mark } from "../components/marks.js";
import { Badge, InputPane, NoReport, Results, Section, VerdictBanner } from "../components/panels.js";
import { useEngine } from "../engine/client.js";
import type { RepairReport } from "../engine/protocol.js";
import { LenientKinds } from "./lenient.js";
import { Strategies } from "./strategies.js";

export interface RepairProps {
  input: RepairInput;
  onChange(change: Partial<RepairInput>): void;
}

interface InputsProps extends RepairProps, Pick<ComponentProps<typeof Editor>, "marks" | "focus" | "onFocus"> {
  /** What is wrong with the schema. */
  problem?: string;
}

/** The Stream view edits the same text and schema. */
export function RepairInputs({ input, onChange, problem, ...highlights }: InputsProps) {
  return (
    <div class="inputs">
      <InputPane
        label="Model output"
        hint="Paste what the model wrote."
        text={input.text}
        onChange={(text) => onChange({ text })}
        {...highlights}
      >
        <FinishReasonField value={input.finishReason ?? ""} onChange={(finishReason) => onChange({ finishReason })} />
      </InputPane>
      <InputPane
        label="JSON Schema"
        note="optional"
        hint="With a schema, keys and types are repaired too."
        isJson
        text={input.schema}
        problem={problem}
        onChange={(schema) => onChange({ schema })}
      />
    </div>
  );
}

function marksOf({ edits = [], error }: Partial<RepairReport> = {}): Mark[] {
  const start = error?.position;
  return [
    ...edits.map(markOf),
    ...(start === undefined ? [] : [{ start, end: start + 1, tone: "error", label: error?.message }]),
  ];
}

export function RepairView({ input, onChange }: RepairProps) {
  const outcome = useEngine("repair", input);
  const { report } = outcome;
  const [focus, setFocus] = useState<Focus>({});
  const marks = useMemo(() => marksOf(report), [report]);
  return (
    <>
      <RepairInputs
        input={input}
        onChange={onChange}
        problem={outcome.invalid}
        marks={outcome.input === input ? marks : undefined}
        focus={focus}
        onFocus={setFocus}
      />
      <Results>
        {report ? (
          <VerdictBanner verdict={report} parseError={report.parseError} />
        ) : (
          <NoReport outcome={outcome} subject="schema" />
        )}
        {report && <Data report={report} />}
        {report && report.edits.length > 0 && (
          <Section title="Edits" aside={<span class="quiet">{report.editCount.toLocaleString("en")}</span>}>
            <EditList edits={report.edits} text={outcome.input?.text ?? ""} focus={focus} onFocus={setFocus} />
          </Section>
        )}
        <LenientKinds chosen={input.lenient} onChange={(lenient) => onChange({ lenient })} />
        <Strategies input={input} steps={report?.steps ?? []} onChange={onChange} />
        {report && <Analysis analysis={report.analysis} />}
      </Results>
    </>
  );
}

function Data({ report: { success, data, fieldErrors } }: { report: RepairReport }) {
  const title = success ? "Data" : "Partial data";
  return (
    <>
      {fieldErrors.length > 0 && (
        <Section title="Field errors">
          <ul class="rows">
            {fieldErrors.map(({ path, message }, index) => (
              <li key={index} class="row">
                <code class="path">{path || "(root)"}</code> {message}
              </li>
            ))}
          </ul>
        </Section>
      )}
      {data !== undefined && (
        <Section title={title} aside={!success && <span class="quiet">as far as the repair came</span>}>
          <Editor key={title} label={title} text={data} isJson />
        </Section>
      )}
    </>
  );
}

function Analysis({ analysis: { isValidJson, hasFences, issues } }: Pick<RepairReport, "analysis">) {
  const summary = `${isValidJson ? "valid JSON" : "not valid JSON"}${hasFences ? ", in a fence" : ""}`;
  return (
    <Section title="Analysis" aside={<span class="quiet">{summary}</span>}>
      <ul class="rows">
        {issues.map(({ type, description }) => (
          <li key={type} class="row">
            <Badge tone="plain">{type}</Badge> {description}
          </li>
        ))}
        {issues.length === 0 && <li class="row quiet">No fault of syntax was found.</li>}
      </ul>
    </Section>
  );
}

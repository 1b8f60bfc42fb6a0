import type { ComponentProps } from "preact";
import { useMemo } from "preact/hooks";
import type { RepairInput } from "../../../js/playground/workspace.js";
import { EditList, markOfEdit } from "../components/edit-list.js";
import { Editor } from "../components/editor.js";
import { FinishReasonField } from "../components/finish-reason.js";
import { type Mark, useFocusing } from "../components/marks.js";
import { Paged } from "../components/paged.js";
import { Badge, figure, InputPane, NoReport, Note, Results, Section, VerdictBanner } from "../components/panels.js";
import { useEngine } from "../engine/client.js";
import type { RepairReport, Verdict } from "../engine/protocol.js";
import { LenientKinds } from "./lenient.js";
import { RepairOptions } from "./options.js";
import { Strategies } from "./strategies.js";

/** llmend lists no more field errors than this. */
const MOST_FIELD_ERRORS = 1000;

export interface RepairProps {
  input: RepairInput;
  onChange(change: Partial<RepairInput>): void;
}

interface InputsProps
  extends RepairProps,
    Pick<ComponentProps<typeof Editor>, "marks" | "refusal" | "focus" | "onFocus"> {
  /** What is wrong with the schema. */
  problem?: string;
}

/** The Stream view edits the same text and schema. */
export function RepairInputs({ input, onChange, problem, ...highlights }: InputsProps) {
  return (
    <div class="inputs">
      <InputPane
        name="repair.text"
        label="Model output"
        hint="Paste what the model wrote."
        text={input.text}
        onChange={(text) => onChange({ text })}
        {...highlights}
      >
        <FinishReasonField value={input.finishReason ?? ""} onChange={(finishReason) => onChange({ finishReason })} />
      </InputPane>
      <InputPane
        name="repair.schema"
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

/** Marks the place of a refusal, if it has one. */
export function markOfRefusal(verdict?: Verdict): Mark | undefined {
  const { position: start, message } = verdict?.error ?? {};
  return start === undefined ? undefined : { start, end: start + 1, tone: "error", message };
}

function marksOf(report?: RepairReport) {
  const [edits, refusal] = [report?.edits.map(markOfEdit) ?? [], markOfRefusal(report)];
  return { edits, refusal, marks: refusal ? [...edits, refusal] : edits };
}

export function RepairView({ input, onChange }: RepairProps) {
  const outcome = useEngine("repair", input);
  const { report } = outcome;
  const focusing = useFocusing();
  const { edits, refusal, marks } = useMemo(() => marksOf(report), [report]);
  return (
    <>
      <RepairInputs
        input={input}
        onChange={onChange}
        problem={outcome.invalid}
        marks={outcome.input === input ? marks : undefined}
        refusal={refusal}
        {...focusing}
      />
      <Results>
        {report ? (
          <VerdictBanner
            verdict={report}
            parseError={report.parseError}
            onShowError={() => focusing.onFocus({ mark: refusal, from: "list" })}
          />
        ) : (
          <NoReport outcome={outcome} subject="schema" />
        )}
        {report && <Data report={report} />}
        <EditList edits={edits} text={outcome.input?.text ?? ""} {...focusing}>
          {report && report.editCount > edits.length && (
            <Note>
              There are {figure(report.editCount)} edits in all. The list has the first 10,000 in the text, and a later
              one only if it is riskier than those.
            </Note>
          )}
        </EditList>
        <RepairOptions input={input} onChange={onChange} />
        <LenientKinds chosen={input.lenient} onChange={(lenient) => onChange({ lenient })} />
        <Strategies chosen={input.strategies} report={report} onChange={(strategies) => onChange({ strategies })} />
        {report && <Analysis analysis={report.analysis} />}
      </Results>
    </>
  );
}

function Data({ report: { success, data, fieldErrors, retryPrompt } }: { report: RepairReport }) {
  const title = success ? "Data" : "Partial data";
  return (
    <>
      {fieldErrors.length > 0 && (
        <Section title="Field errors">
          <Paged noun="field errors" items={fieldErrors}>
            {({ path, message }) => (
              <p class="row">
                <code class="path">{path || "(root)"}</code> {message}
              </p>
            )}
          </Paged>
          {fieldErrors.length >= MOST_FIELD_ERRORS && (
            <Note>llmend lists the first {figure(MOST_FIELD_ERRORS)} field errors. The data may have more.</Note>
          )}
        </Section>
      )}
      {data !== undefined && (
        <Section title={title} aside={!success && <span class="quiet">as far as the repair got</span>}>
          <Editor key={title} label={title} text={data} isJson />
        </Section>
      )}
      {retryPrompt && (
        <Section title="Retry prompt" aside={<span class="quiet">what to tell the model</span>}>
          <p class="row prose">{retryPrompt}</p>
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
        {issues.length === 0 && <li class="row quiet">No syntax error was found.</li>}
      </ul>
    </Section>
  );
}

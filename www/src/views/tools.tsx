import { useMemo, useState } from "preact/hooks";
import { stepsOf, type ToolsInput } from "../../../js/playground/workspace.js";
import { EditList, markOf } from "../components/edit-list.js";
import { Editor, type Focus } from "../components/editor.js";
import { FinishReasonField } from "../components/finish-reason.js";
import { Badge, Banner, counted, InputPane, NoReport, Results, Section } from "../components/panels.js";
import { useEngine } from "../engine/client.js";
import type { ToolsReport } from "../engine/protocol.js";

interface Props {
  input: ToolsInput;
  onChange(change: Partial<ToolsInput>): void;
}

const LONGEST_TEXT = 5000;
const ACTIONS: Record<string, string> = {
  execute: "Run the calls.",
  retry: "Run nothing, and ask the model again.",
  tool_error: "Run nothing, and answer the call with an error.",
  step_blocked: "Run nothing: a required step has to come first.",
};

export function ToolsView({ input, onChange }: Props) {
  const outcome = useEngine("tools", input);
  const { report } = outcome;
  const [focus, setFocus] = useState<Focus>({});
  const marks = useMemo(() => {
    const rejections = report?.rejected.map(({ start, end, message }) => ({
      start,
      end,
      tone: "error",
      label: message,
    }));
    return [...(report?.edits.map(markOf) ?? []), ...(rejections ?? [])];
  }, [report]);
  return (
    <>
      <div class="inputs">
        <InputPane
          label="Model output"
          hint="Paste a reply with a tool call in it, in any dialect."
          text={input.text}
          onChange={(text) => onChange({ text })}
          marks={outcome.input === input ? marks : undefined}
          focus={focus}
          onFocus={setFocus}
        >
          <FinishReasonField value={input.finishReason} onChange={(finishReason) => onChange({ finishReason })} />
        </InputPane>
        <InputPane
          label="Tools"
          note="names, or OpenAI or Anthropic definitions"
          isJson
          text={input.tools}
          problem={outcome.invalid}
          onChange={(tools) => onChange({ tools })}
        />
      </div>
      <Results>
        {report ? <Calls report={report} /> : <NoReport outcome={outcome} subject="tools" />}
        {report && <Guard report={report} input={input} onChange={onChange} />}
        {report && report.edits.length > 0 && (
          <Section title="Edits">
            <EditList edits={report.edits} text={outcome.input?.text ?? ""} focus={focus} onFocus={setFocus} />
          </Section>
        )}
        <Text title="Text outside the calls" text={report?.content} />
        <Text title="Reasoning" text={report?.reasoning} />
      </Results>
    </>
  );
}

function Text({ title, text }: { title: string; text?: string }) {
  if (!text?.trim()) return null;
  return (
    <Section title={title}>
      <p class="row prose">{text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text}</p>
    </Section>
  );
}

function Calls({ report: { calls, rejected } }: { report: ToolsReport }) {
  const [tone, title, about] =
    rejected.length > 0
      ? [
          "error",
          `${counted(rejected.length, "call")} rejected`,
          "If one call is faulty, none of a reply's calls may run.",
        ]
      : calls.length > 0
        ? ["safe", `${counted(calls.length, "call")} rescued`, "The arguments fit their schema, and nothing was lost."]
        : ["guess", "No tool call", "The reply is only text."];
  return (
    <>
      <Banner tone={tone} title={title}>
        <p>{about}</p>
      </Banner>
      {calls.length > 0 && (
        <Section title="Calls">
          <ol class="rows">
            {calls.map(({ tool, dialect, args }, index) => (
              <li key={index}>
                <div class="row call-head">
                  <code class="path">{tool}</code> <Badge tone="plain">{dialect}</Badge>
                </div>
                <Editor label={`Arguments of call ${index + 1}`} text={args} isJson />
              </li>
            ))}
          </ol>
        </Section>
      )}
      {rejected.length > 0 && (
        <Section title="Rejections">
          <ul class="rows">
            {rejected.map(({ reason, message }, index) => (
              <li key={index} class="row">
                <Badge tone="error">{reason}</Badge> {message}
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

function Guard({ report, input, onChange }: Props & { report: ToolsReport }) {
  const { names, action, nudge } = report;
  // From the input, so that a control does not spring back while the worker is busy.
  const { terminalTool, requiredSteps } = stepsOf(input, names);
  const toggle = (name: string) =>
    onChange({
      requiredSteps: requiredSteps.includes(name)
        ? requiredSteps.filter((it) => it !== name)
        : [...requiredSteps, name],
    });
  return (
    <Section title="Guardrails" aside={<span class="quiet">on a task's first turn</span>}>
      <div class="rows">
        <div class="row">
          <Badge tone={action === "execute" ? "safe" : "guess"}>{action}</Badge> {ACTIONS[action]}
        </div>
        {nudge && (
          <figure class="row nudge">
            <figcaption class="quiet">The nudge, as a {nudge.role} message</figcaption>
            <blockquote>{nudge.content}</blockquote>
          </figure>
        )}
        <div class="row settings">
          <label class="inline-field">
            Terminal tool
            <select
              value={terminalTool}
              onChange={({ currentTarget }) => onChange({ terminalTool: currentTarget.value })}
            >
              {names.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
          {names
            .filter((name) => name !== terminalTool)
            .map((name) => (
              <label key={name} class="inline-field">
                <input
                  type="checkbox"
                  class="switch"
                  checked={requiredSteps.includes(name)}
                  onChange={() => toggle(name)}
                />
                Require <code>{name}</code>
              </label>
            ))}
        </div>
      </div>
    </Section>
  );
}

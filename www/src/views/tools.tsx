import type { ComponentProps } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { EditList } from "../components/edit-list.js";
import { Editor } from "../components/editor.js";
import { FinishReasonField } from "../components/finish-reason.js";
import { Icon } from "../components/icon.js";
import { useFocusing } from "../components/marks.js";
import { InputPane, NoReport, Note, Results, Section } from "../components/panels.js";
import { useEngine } from "../engine/client.js";
import { Calls, CallsBanner, marksOf, Reasons } from "./calls.js";
import { Guard, GuardOptions, type ToolsProps } from "./guard.js";

export function ToolsView({ input, onChange }: ToolsProps) {
  const outcome = useEngine("tools", input);
  const { report } = outcome;
  const focusing = useFocusing();
  const { calls, rejected, mentions, edits } = useMemo(() => marksOf(report), [report]);
  /** The field that the offsets of calls, rejections and edits index. Mentions are always in the text. */
  const source = report?.isInReasoning ? "reasoning" : "text";
  const marks = useMemo(() => {
    const attempts = [...calls, ...rejected, ...edits];
    return source === "text"
      ? { text: [...mentions, ...attempts], reasoning: [] }
      : { text: mentions, reasoning: attempts };
  }, [source, calls, rejected, mentions, edits]);
  const highlights = (field: typeof source) => ({
    marks: outcome.input === input ? marks[field] : undefined,
    refusal: rejected[0],
    ...focusing,
  });
  return (
    <>
      <div class="inputs has-drawer">
        <InputPane
          name="tools.text"
          label="Model output"
          hint="Paste a reply with a tool call in it, in any dialect."
          text={input.text}
          onChange={(text) => onChange({ text })}
          {...highlights("text")}
        >
          <FinishReasonField value={input.finishReason} onChange={(finishReason) => onChange({ finishReason })} />
        </InputPane>
        <ReasoningDrawer
          text={input.reasoning ?? ""}
          onChange={(reasoning) => onChange({ reasoning })}
          {...highlights("reasoning")}
        />
        <InputPane
          name="tools.tools"
          label="Tools"
          note="names, or OpenAI or Anthropic definitions"
          isJson
          text={input.tools}
          problem={outcome.invalid}
          onChange={(tools) => onChange({ tools })}
        />
      </div>
      <Results>
        {report ? <CallsBanner report={report} /> : <NoReport outcome={outcome} subject="tools" />}
        <Calls calls={calls} {...focusing} />
        <Reasons title="Rejections" items={rejected} {...focusing} />
        <Reasons title="Mentions" about="calls that the model only talks about" items={mentions} {...focusing} />
        <EditList edits={edits} text={outcome.input?.[source] ?? ""} {...focusing}>
          {report?.mayLackEdits && <Note>llmend lists the first 10,000 edits of a call. There may be more.</Note>}
        </EditList>
        {report && <Guard report={report} />}
        {report && <GuardOptions names={report.names} input={input} onChange={onChange} />}
        <Text title="Text outside the calls" text={report?.content} />
        <Text title="Reasoning" text={report?.reasoning} />
      </Results>
    </>
  );
}

/** Few replies have a separate reasoning field, so its editor stays folded until it has text. */
function ReasoningDrawer(editor: Omit<ComponentProps<typeof Editor>, "label">) {
  const hasText = editor.text !== "";
  const [isOpen, setIsOpen] = useState(hasText);
  useEffect(() => {
    if (hasText) setIsOpen(true);
  }, [hasText]);
  return (
    <details class="pane drawer" open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary class="pane-head">
        <h2>Reasoning field</h2>
        <span class="quiet">optional</span>
        <Icon name={isOpen ? "up" : "down"} />
      </summary>
      <Editor
        name="tools.reasoning"
        label="Reasoning field"
        hint="Paste the reasoning, if the backend sent it apart from the text."
        {...editor}
      />
    </details>
  );
}

function Text({ title, text }: { title: string; text?: string }) {
  if (!text?.trim()) return null;
  return (
    <Section title={title}>
      <Editor label={title} text={text} />
    </Section>
  );
}

import { stepsOf, type ToolsInput } from "../../../js/playground/workspace.js";
import { Choice } from "../components/choice.js";
import { Badge, Section } from "../components/panels.js";
import type { ToolsReport } from "../engine/protocol.js";
import { OptionRow, TimeZoneRow } from "./options.js";

const ACTIONS: Record<string, string> = {
  execute: "Run the calls.",
  answer: "Show the text to the user. It ends the turn.",
  retry: "Run nothing, and ask the model again.",
  tool_error: "Run nothing, and answer the call with an error.",
  step_blocked: "Run nothing: a required step has to come first.",
};

export interface ToolsProps {
  input: ToolsInput;
  onChange(change: Partial<ToolsInput>): void;
}

/** What Guardrails tells an agent loop to do with the reply. */
export function Guard({ report: { action, nudge, forcedTools } }: { report: ToolsReport }) {
  return (
    <Section title="Guardrails" aside={<span class="quiet">on a task's first turn</span>}>
      <div class="rows">
        <div class="row">
          <Badge tone={nudge ? "guess" : "safe"}>{action}</Badge> {ACTIONS[action]}
        </div>
        {nudge && (
          <figure class="row nudge">
            <figcaption class="quiet">The nudge, as a {nudge.role} message</figcaption>
            <blockquote>{nudge.content}</blockquote>
          </figure>
        )}
        {forcedTools.length > 0 && (
          <p class="row">
            Your loop may force the next reply to call <code>{forcedTools.join(" or ")}</code>.
          </p>
        )}
      </div>
    </Section>
  );
}

export function GuardOptions({ names, input, onChange }: ToolsProps & { names: string[] }) {
  // From the input, so that a control does not spring back while the worker is busy.
  const { terminalTool = "", requiredSteps } = stepsOf(input, names);
  const others = names.filter((name) => name !== terminalTool);
  const toggle = (name: string) =>
    onChange({ requiredSteps: others.filter((it) => requiredSteps.includes(it) !== (it === name)) });
  return (
    <Section title="Options">
      <div class="rows">
        <OptionRow about="The tool that ends the task">
          <Choice
            label="Terminal tool"
            values={[...names, ""]}
            blank="none (plain chat)"
            value={terminalTool}
            onChange={(terminalTool) => onChange({ terminalTool, isChat: terminalTool === "" })}
          />
        </OptionRow>
        {others.length > 0 && (
          <div class="row settings">
            {others.map((name) => (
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
        )}
        <TimeZoneRow value={input.timeZone} onChange={(timeZone) => onChange({ timeZone })} />
      </div>
    </Section>
  );
}

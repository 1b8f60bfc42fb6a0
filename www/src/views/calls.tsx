// The calls, rejections and mentions in a reply, each linked to its place in the text.
import { markOfEdit } from "../components/edit-list.js";
import { Editor } from "../components/editor.js";
import { MarkRow } from "../components/mark-row.js";
import type { Focusing, Mark } from "../components/marks.js";
import { Paged } from "../components/paged.js";
import { Badge, Banner, counted, Note, Section } from "../components/panels.js";
import type { ToolsReport } from "../engine/protocol.js";

/** llmend lists no more rejections than this, and no more mentions. */
const MOST_LISTED = 100;

export function marksOf({ calls = [], rejected = [], mentions = [], edits = [] }: Partial<ToolsReport> = {}) {
  return {
    calls: calls.map((call) => ({ ...call, tone: "call", message: `${call.tool}, written as ${call.dialect}` })),
    rejected: rejected.map((rejection) => ({ ...rejection, tone: "error" })),
    mentions: mentions.map((mention) => ({ ...mention, tone: "mention" })),
    edits: edits.map(markOfEdit),
  };
}

const countOf = ({ length }: unknown[]) => `${length < MOST_LISTED ? "" : "At least "}${counted(length, "call")}`;

function schemaSentence({ calls }: ToolsReport): string {
  const unchecked = [...new Set(calls.filter(({ hasSchema }) => !hasSchema).map(({ tool }) => `"${tool}"`))];
  if (unchecked.length === 0) return "The arguments fit their schema.";
  return `There is no schema for ${new Intl.ListFormat("en-GB").format(unchecked)}, so those arguments were not checked.`;
}

export function CallsBanner({ report }: { report: ToolsReport }) {
  const { calls, rejected, mentions, edits, isInReasoning, action } = report;
  const place = isInReasoning && (
    <p>The reply has no text of its own, so llmend read the end of the reasoning field.</p>
  );
  if (rejected.length > 0) {
    return (
      <Banner tone="error" title={`${countOf(rejected)} rejected`}>
        <p>If one call is faulty, none of a reply's calls may run.</p>
        {place}
      </Banner>
    );
  }
  if (calls.length > 0) {
    const risk = edits[0]?.risk ?? "safe";
    return (
      <Banner tone={risk} title={`${counted(calls.length, "call")} rescued${risk === "safe" ? "" : ", with a guess"}`}>
        <p>
          {schemaSentence(report)} {risk !== "safe" && "At least one edit chose among several readings."}
        </p>
        {place}
      </Banner>
    );
  }
  return (
    <Banner tone={action === "answer" ? "safe" : "guess"} title="No tool call">
      <p>
        {mentions.length > 0
          ? `${countOf(mentions)} ${mentions.length === 1 ? "is" : "are"} only mentioned, so nothing runs.`
          : "llmend found nothing to run in this reply."}
      </p>
    </Banner>
  );
}

export function Calls({ calls, ...focusing }: Focusing & Pick<ReturnType<typeof marksOf>, "calls">) {
  if (calls.length === 0) return null;
  return (
    <Section title="Calls">
      <Paged noun="calls" items={calls} current={focusing.focus.mark}>
        {(call, index) => (
          <>
            <MarkRow mark={call} {...focusing}>
              <code class="path">{call.tool}</code> <Badge tone="plain">{call.dialect}</Badge>
            </MarkRow>
            <Editor label={`Arguments of call ${index + 1}`} text={call.args} isJson />
          </>
        )}
      </Paged>
    </Section>
  );
}

interface ReasonsProps extends Focusing {
  title: "Rejections" | "Mentions";
  about?: string;
  items: (Mark & { tool?: string; reason: string })[];
}

/** Calls that do not run, each with the reason. */
export function Reasons({ title, about, items, ...focusing }: ReasonsProps) {
  const noun = title.toLowerCase();
  if (items.length === 0) return null;
  return (
    <Section title={title} aside={about && <span class="quiet">{about}</span>}>
      <Paged noun={noun} items={items} current={focusing.focus.mark}>
        {(item) => (
          <MarkRow mark={item} {...focusing}>
            {item.tool && <code class="path">{item.tool}</code>}
            <Badge tone={item.tone}>{item.reason}</Badge>
            <span class="row-message">{item.message}</span>
          </MarkRow>
        )}
      </Paged>
      {items.length >= MOST_LISTED && (
        <Note>
          llmend lists the first {MOST_LISTED} {noun}. The reply may have more.
        </Note>
      )}
    </Section>
  );
}

import type { ComponentChildren } from "preact";
import type { ShownEdit } from "../engine/protocol.js";
import { MarkRow } from "./mark-row.js";
import type { Focusing, Mark } from "./marks.js";
import { Paged } from "./paged.js";
import { Badge, figure, Section } from "./panels.js";

const LONGEST_EXCERPT = 22;

export type EditMark = ShownEdit & Mark;

export const markOfEdit = (edit: ShownEdit): EditMark => ({ ...edit, tone: edit.risk });

function excerpt(text: string): string {
  const line = text
    .slice(0, 8 * LONGEST_EXCERPT)
    .trim()
    .replace(/\s+/g, " ");
  return line.length > LONGEST_EXCERPT ? `${line.slice(0, LONGEST_EXCERPT)}…` : line;
}

interface Props extends Focusing {
  /** The riskiest first. */
  edits: readonly EditMark[];
  /** The text that their offsets index. */
  text: string;
  children?: ComponentChildren;
}

export function EditList({ edits, text, children, ...focusing }: Props) {
  if (edits.length === 0) return null;
  const order = edits[0]?.risk === edits.at(-1)?.risk ? "" : ", the riskiest first";
  return (
    <Section title="Edits" aside={<span class="quiet">{figure(edits.length) + order}</span>}>
      <Paged noun="edits" items={edits} current={focusing.focus.mark}>
        {(edit) => {
          const [before, after] = [excerpt(text.slice(edit.start, edit.end)), excerpt(edit.replacement)];
          return (
            <MarkRow mark={edit} {...focusing}>
              <Badge tone={edit.risk} />
              <span class="row-message">{edit.message}</span>
              <code class="edit-change">
                {before && <del>{before}</del>}
                {after && <ins>{after}</ins>}
              </code>
            </MarkRow>
          );
        }}
      </Paged>
      {children}
    </Section>
  );
}

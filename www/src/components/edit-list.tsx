import type { Edit } from "llmend";
import { useEffect, useRef } from "preact/hooks";
import type { Focus } from "./editor.js";
import type { Mark } from "./marks.js";
import { Badge } from "./panels.js";

const LONGEST_EXCERPT = 22;
const PAGE = 100;

export const markOf = ({ start, end, risk, message }: Edit): Mark => ({ start, end, tone: risk, label: message });

function excerpt(text: string): string {
  const line = text
    .slice(0, 8 * LONGEST_EXCERPT)
    .trim()
    .replace(/\s+/g, " ");
  return line.length > LONGEST_EXCERPT ? `${line.slice(0, LONGEST_EXCERPT)}…` : line;
}

interface Props {
  edits: readonly Edit[];
  /** The text that their offsets index. */
  text: string;
  focus: Focus;
  onFocus(focus: Focus): void;
}

/** It shows the hundred edits that the one in focus is among. */
export function EditList({ edits, text, focus, onFocus }: Props) {
  const list = useRef<HTMLOListElement>(null);
  const first = Math.floor(Math.min(focus.index ?? 0, edits.length - 1) / PAGE) * PAGE;
  useEffect(() => {
    // On a phone the list is below the editor, and scrolling to it would take the cursor out of sight.
    const isBeside = matchMedia("(min-width: 860px)").matches;
    if (focus.from === "editor" && isBeside)
      list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [focus]);
  return (
    <ol class="rows" ref={list} start={first + 1}>
      {edits.slice(first, first + PAGE).map(({ start, end, risk, message, replacement }, place) => {
        const index = first + place;
        const [before, after] = [excerpt(text.slice(start, end)), excerpt(replacement)];
        const choose = () => onFocus({ index, from: "list" });
        return (
          <li key={index}>
            <button
              type="button"
              class="edit"
              aria-current={index === focus.index}
              onClick={choose}
              onFocus={choose}
              onMouseMove={() => index !== focus.index && onFocus({ index })}
            >
              <Badge tone={risk} />
              <span class="edit-message">{message}</span>
              <code class="edit-change">
                {before && <del>{before}</del>}
                {after && <ins>{after}</ins>}
              </code>
            </button>
          </li>
        );
      })}
    </ol>
  );
}

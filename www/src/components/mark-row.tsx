import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Focusing, Mark } from "./marks.js";

/** A row that is linked to its mark in an editor. Pointing at either one highlights both. */
export function MarkRow({ mark, focus, onFocus, children }: Focusing & { mark: Mark; children: ComponentChildren }) {
  const row = useRef<HTMLButtonElement>(null);
  const isCurrent = mark === focus.mark;
  useEffect(() => {
    // On a phone the list is below the editor, and scrolling to it would take the cursor out of sight.
    if (isCurrent && focus.from === "editor" && matchMedia("(min-width: 860px)").matches)
      row.current?.scrollIntoView({ block: "nearest" });
  }, [isCurrent, focus]);
  const choose = () => onFocus({ mark, from: "list" });
  return (
    <button
      ref={row}
      type="button"
      class="mark-row"
      aria-current={isCurrent}
      onClick={choose}
      onFocus={choose}
      onMouseMove={() => isCurrent || onFocus({ mark })}
    >
      {children}
    </button>
  );
}

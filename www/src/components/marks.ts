// Highlights in an editor, each linked to a row of a list.
import { type Extension, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, hoverTooltip, WidgetType } from "@codemirror/view";
import { useState } from "preact/hooks";

export interface Mark {
  start: number;
  end: number;
  /** Its colour: a risk, `error`, `call`, `mention`, or what a stream has reached. */
  tone: string;
  /** For its tooltip. */
  message?: string;
}

/** The mark that is highlighted in both an editor and a list. The side that it was not chosen on scrolls to it. */
export interface Focus {
  mark?: Mark;
  from?: "editor" | "list";
}

export interface Focusing {
  focus: Focus;
  onFocus(focus: Focus): void;
}

/** The props that link a view's editors and lists. */
export function useFocusing(): Focusing {
  const [focus, onFocus] = useState<Focus>({});
  return { focus, onFocus };
}

export const setMarks = StateEffect.define<{ marks: readonly Mark[]; active?: Mark }>();

/** An insertion or a line break has no text to highlight. */
class Caret extends WidgetType {
  readonly className: string;

  constructor(className: string) {
    super();
    this.className = className;
  }

  override eq(other: Caret): boolean {
    return other.className === this.className;
  }

  override toDOM(): HTMLElement {
    return Object.assign(document.createElement("span"), { className: `${this.className} mark-caret` });
  }

  override ignoreEvent(): boolean {
    return false;
  }
}

function decorations({ marks, active }: { marks: readonly Mark[]; active?: Mark }, doc: Text): DecorationSet {
  const ranges = marks.map((mark) => {
    const className = `mark tone-${mark.tone}${mark === active ? " is-active" : ""}`;
    const [start, end] = [Math.min(mark.start, doc.length), Math.min(mark.end, doc.length)];
    const hasText = end - start > "\r\n".length || /[^\r\n]/.test(doc.sliceString(start, end));
    if (hasText) return Decoration.mark({ class: className, mark }).range(start, end);
    return Decoration.widget({ widget: new Caret(className), side: 1, mark }).range(start);
  });
  return Decoration.set(ranges, true);
}

const field = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(current, { effects, changes, newDoc }) {
    const effect = effects.find((it) => it.is(setMarks));
    return effect ? decorations(effect.value, newDoc) : current.map(changes);
  },
  provide: (it) => EditorView.decorations.from(it),
});

/** The narrowest of those at a place. */
function markAt(view: EditorView, position: number | null) {
  const found: { from: number; to: number; mark: Mark }[] = [];
  if (position === null) return undefined;
  view.state.field(field).between(position, position, (from, to, { spec }) => void found.push({ from, to, ...spec }));
  return found.sort((a, b) => a.to - a.from - (b.to - b.from))[0];
}

const tooltip = hoverTooltip(
  (view, position) => {
    const { from, to, mark } = markAt(view, position) ?? {};
    if (!mark?.message) return null;
    const dom = Object.assign(document.createElement("div"), { className: "mark-tooltip" });
    dom.append(
      Object.assign(document.createElement("span"), { className: `badge tone-${mark.tone}`, textContent: mark.tone }),
      mark.message,
    );
    return { pos: from ?? position, end: to, above: true, create: () => ({ dom }) };
  },
  { hoverTime: 120 },
);

/** `onPoint` hears which mark the pointer or the cursor is on. */
export function markExtension(onPoint: (mark: Mark | undefined, isChosen: boolean) => void): Extension {
  return [
    field,
    tooltip,
    EditorView.updateListener.of(({ selectionSet, docChanged, view }) => {
      const { head, empty } = view.state.selection.main;
      // Selecting text chooses no mark. Otherwise "select all" would scroll the results to the last edit.
      if (selectionSet && !docChanged && empty) onPoint(markAt(view, head)?.mark, true);
    }),
    EditorView.domEventHandlers({
      mousemove: (event, view) => {
        const isOnMark = (event.target as Element).closest(".mark") !== null;
        if (isOnMark) onPoint(markAt(view, view.posAtCoords(event))?.mark, false);
      },
    }),
  ];
}

// Highlights in an editor, each tied to an item of a list by its index.
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, hoverTooltip, WidgetType } from "@codemirror/view";

export interface Mark {
  start: number;
  end: number;
  /** Its colour: a risk, `error`, or what a stream has reached. */
  tone: string;
  label?: string;
}

export const setMarks = StateEffect.define<{ marks: readonly Mark[]; active?: number }>();

/** Where something was inserted, there is no text to highlight. */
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

function decorations({ marks, active }: { marks: readonly Mark[]; active?: number }, length: number): DecorationSet {
  const ranges = marks.map((mark, index) => {
    const className = `mark tone-${mark.tone}${index === active ? " is-active" : ""}`;
    const [start, end] = [Math.min(mark.start, length), Math.min(mark.end, length)];
    if (start < end) return Decoration.mark({ class: className, mark, index }).range(start, end);
    return Decoration.widget({ widget: new Caret(className), side: 1, mark, index }).range(start);
  });
  return Decoration.set(ranges, true);
}

const field = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(current, { effects, changes, newDoc }) {
    const effect = effects.find((it) => it.is(setMarks));
    return effect ? decorations(effect.value, newDoc.length) : current.map(changes);
  },
  provide: (it) => EditorView.decorations.from(it),
});

/** The narrowest of those at a place. */
function markAt(view: EditorView, position: number | null) {
  const found: { from: number; to: number; mark: Mark; index: number }[] = [];
  if (position === null) return undefined;
  view.state.field(field).between(position, position, (from, to, { spec }) => void found.push({ from, to, ...spec }));
  return found.sort((a, b) => a.to - a.from - (b.to - b.from))[0];
}

const tooltip = hoverTooltip(
  (view, position) => {
    const { from, to, mark } = markAt(view, position) ?? {};
    if (!mark?.label) return null;
    const dom = Object.assign(document.createElement("div"), { className: "mark-tooltip" });
    dom.append(
      Object.assign(document.createElement("span"), { className: `badge tone-${mark.tone}`, textContent: mark.tone }),
      mark.label,
    );
    return { pos: from ?? position, end: to, above: true, create: () => ({ dom }) };
  },
  { hoverTime: 120 },
);

/** `onPoint` hears which mark the pointer or the cursor is on. */
export function markExtension(onPoint: (index: number | undefined, isChosen: boolean) => void): Extension {
  return [
    field,
    tooltip,
    EditorView.updateListener.of(({ selectionSet, docChanged, view }) => {
      if (selectionSet && !docChanged) onPoint(markAt(view, view.state.selection.main.head)?.index, true);
    }),
    EditorView.domEventHandlers({
      mousemove: (event, view) => {
        const isOnMark = (event.target as Element).closest(".mark") !== null;
        if (isOnMark) onPoint(markAt(view, view.posAtCoords(event))?.index, false);
      },
    }),
  ];
}

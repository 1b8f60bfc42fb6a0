// Keeps each carriage return in an editor's text, so that offsets into the text hold, and shows CRLF as one line break.
import { EditorSelection, EditorState, type Extension, Prec } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

const HIDDEN = Decoration.replace({});

/** The first `length` characters of each CRLF in sight. */
function crlfRanges({ state, visibleRanges }: EditorView, length: number) {
  const starts = visibleRanges.flatMap(({ from, to }) =>
    Array.from(state.doc.sliceString(from, to + 1).matchAll(/\r\n/g), ({ index }) => from + index),
  );
  return Decoration.set(starts.map((start) => HIDDEN.range(start, start + length)));
}

/** The End key and a click put the cursor between CR and LF, where typing would split the pair. */
const cursorBeforeCrlf = EditorState.transactionFilter.of((transaction) => {
  const { newDoc, newSelection } = transaction;
  const outside = (at: number) => (at > 0 && newDoc.sliceString(at - 1, at + 1) === "\r\n" ? at - 1 : at);
  const { anchor, head } = newSelection.main;
  if (outside(anchor) === anchor && outside(head) === head) return transaction;
  return [transaction, { selection: EditorSelection.single(outside(anchor), outside(head)), sequential: true }];
});

/** Keys take a CRLF as one character. A click may not, since CodeMirror would move it on to the next line. */
let isPointing = false;
const wholeForKeys = [
  EditorView.domEventObservers({
    pointerdown: () => {
      isPointing = true;
    },
    keydown: () => {
      isPointing = false;
    },
  }),
  EditorView.atomicRanges.of((view) => (isPointing ? Decoration.none : crlfRanges(view, 2))),
];

export const lineEndings: Extension = [
  EditorState.lineSeparator.of("\n"),
  // It takes precedence over the red mark for a control character, which a lone CR still gets.
  Prec.high(EditorView.decorations.of((view) => crlfRanges(view, 1))),
  wholeForKeys,
  cursorBeforeCrlf,
];

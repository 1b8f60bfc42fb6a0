import { defaultKeymap, history, historyField, historyKeymap, isolateHistory } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { TextName } from "../state/texts.js";
import { lineEndings } from "./line-endings.js";
import { type Focusing, type Mark, markExtension, setMarks } from "./marks.js";

interface Props extends Partial<Focusing> {
  label: string;
  text: string;
  /** Without it, the text is read-only. */
  onChange?(text: string): void;
  /** Which text of the workspace this is. The next editor of that text takes over what can be undone. */
  name?: TextName;
  isJson?: boolean;
  hint?: string;
  /** The id of what says why the text is invalid. */
  problemId?: string;
  /** While they are absent, the last ones move with the text. */
  marks?: readonly Mark[];
  /** If it is one of the marks, the editor scrolls to it, unless the user is typing there. */
  refusal?: Mark;
}

const fromProps = Annotation.define<true>();
/** A change of view removes the editors, and undo is the only way back to text that the user pasted over. */
const lastStates = new Map<TextName | undefined, EditorState>();

/**
 * Scrolls the editor alone to a mark. CodeMirror's own scrolling moves the page too, which on a phone takes the list that
 * the user is reading out of sight.
 */
const scrollInside = EditorView.scrollHandler.of((view, { head }, { y }) => {
  // Only `scrollTo` asks for the centre. Scrolling to the cursor while the user types is left to CodeMirror.
  if (y !== "center") return false;
  // `coordsAtPos` may not be called while the editor updates.
  const { node, offset } = view.domAtPos(head);
  const place = document.createRange();
  if (node instanceof Text) place.setStart(node, offset);
  else place.selectNode(node.childNodes[offset] ?? node.lastChild ?? node);
  const [{ top, bottom }, frame] = [place.getBoundingClientRect(), view.scrollDOM.getBoundingClientRect()];
  if (top < frame.top || bottom > frame.bottom) view.scrollDOM.scrollTop += top - frame.top - frame.height / 2;
  return true;
});

function scrollTo(editor: EditorView, { start }: Mark): void {
  editor.dispatch({ effects: EditorView.scrollIntoView(Math.min(start, editor.state.doc.length), { y: "center" }) });
}

export function Editor(props: Props) {
  const { text, marks, focus, refusal } = props;
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useRef(props);
  /** So that a megabyte is not compared with itself after each key. */
  const held = useRef(text);
  /** The last thing to happen here was a key or a click, and not a paste or new text from outside. */
  const isTyping = useRef(false);
  latest.current = props;

  useLayoutEffect(() => {
    const { label, onChange, isJson, hint, text, name } = latest.current;
    const last = lastStates.get(name);
    // If the text has been replaced since, the next effect makes that change, so it can be undone too.
    held.current = last?.doc.toString() ?? text;
    const extensions = [
      last ? historyField.init(() => last.field(historyField)) : [],
      lineEndings,
      scrollInside,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of(() => ({
        "aria-label": label,
        tabindex: "0",
        ...(latest.current.problemId && { "aria-invalid": "true", "aria-describedby": latest.current.problemId }),
      })),
      highlightSpecialChars(),
      isJson ? [json(), syntaxHighlighting(classHighlighter)] : [],
      hint ? placeholder(hint) : [],
      onChange
        ? [lineNumbers(), history(), bracketMatching(), keymap.of([...defaultKeymap, ...historyKeymap])]
        : EditorState.readOnly.of(true),
      markExtension((mark, isChosen) => {
        const { focus, onFocus } = latest.current;
        if (isChosen || mark !== focus?.mark) onFocus?.({ mark, from: isChosen ? "editor" : undefined });
      }),
      EditorView.updateListener.of(({ docChanged, selectionSet, transactions, state }) => {
        if (docChanged || selectionSet)
          isTyping.current = !transactions.some((it) => it.annotation(fromProps) || it.isUserEvent("input.paste"));
        if (!docChanged || transactions.every((it) => it.annotation(fromProps))) return;
        held.current = state.doc.toString();
        latest.current.onChange?.(held.current);
      }),
    ];
    const editor = new EditorView({ parent: host.current as HTMLElement, doc: held.current, extensions });
    view.current = editor;
    return () => {
      if (name) lastStates.set(name, editor.state);
      editor.destroy();
    };
  }, []);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || text === held.current) return;
    const from = text.startsWith(held.current) ? held.current.length : 0;
    held.current = text;
    editor.dispatch({
      changes: { from, to: editor.state.doc.length, insert: text.slice(from) },
      // A replacement is its own step to undo, however soon it follows the user's typing.
      annotations: [fromProps.of(true), ...(from === 0 ? [isolateHistory.of("before")] : [])],
    });
  }, [text]);

  useLayoutEffect(() => {
    if (marks) view.current?.dispatch({ effects: setMarks.of({ marks, active: focus?.mark }) });
  }, [marks, focus?.mark]);

  useLayoutEffect(() => {
    const mark = focus?.from === "list" && focus.mark;
    if (view.current && mark && latest.current.marks?.includes(mark)) scrollTo(view.current, mark);
  }, [focus]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (editor && refusal && marks?.includes(refusal) && !(editor.hasFocus && isTyping.current))
      scrollTo(editor, refusal);
  }, [marks, refusal]);

  return <div class={props.onChange ? "editor" : "editor is-output"} ref={host} />;
}

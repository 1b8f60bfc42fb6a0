import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";
import { lineEndings } from "./line-endings.js";
import { type Mark, markExtension, setMarks } from "./marks.js";

/** The item that is highlighted in both an editor and a list. The side that it was not chosen on scrolls to it. */
export interface Focus {
  index?: number;
  from?: "editor" | "list";
}

interface Props {
  label: string;
  text: string;
  /** Without it, the text is read-only. */
  onChange?(text: string): void;
  isJson?: boolean;
  hint?: string;
  /** The id of what says why the text is invalid. */
  problemId?: string;
  /** While they are absent, the last ones move with the text. */
  marks?: readonly Mark[];
  focus?: Focus;
  onFocus?(focus: Focus): void;
}

const fromProps = Annotation.define<true>();

export function Editor(props: Props) {
  const { text, marks, focus } = props;
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useRef(props);
  /** So that a megabyte is not compared with itself after each key. */
  const held = useRef(text);
  latest.current = props;

  useLayoutEffect(() => {
    const { label, onChange, isJson, hint, text } = latest.current;
    const extensions = [
      lineEndings,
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
      markExtension((index, isChosen) => {
        const { focus, onFocus } = latest.current;
        if (isChosen || index !== focus?.index) onFocus?.({ index, from: isChosen ? "editor" : undefined });
      }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (!docChanged || transactions.every((it) => it.annotation(fromProps))) return;
        held.current = state.doc.toString();
        latest.current.onChange?.(held.current);
      }),
    ];
    view.current = new EditorView({ parent: host.current as HTMLElement, doc: text, extensions });
    return () => view.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || text === held.current) return;
    const from = text.startsWith(held.current) ? held.current.length : 0;
    held.current = text;
    editor.dispatch({
      changes: { from, to: editor.state.doc.length, insert: text.slice(from) },
      annotations: fromProps.of(true),
    });
  }, [text]);

  useLayoutEffect(() => {
    if (!marks) return;
    const target = focus?.from === "list" && focus.index !== undefined ? marks[focus.index] : undefined;
    const scroll = target
      ? [EditorView.scrollIntoView(Math.min(target.start, held.current.length), { y: "nearest", yMargin: 24 })]
      : [];
    view.current?.dispatch({ effects: [setMarks.of({ marks, active: focus?.index }), ...scroll] });
  }, [marks, focus]);

  return <div class={props.onChange ? "editor" : "editor is-output"} ref={host} />;
}

import { useEffect, useRef, useState } from "preact/hooks";
import { fragmentOf, workspaceIn } from "../../js/playground/link.js";
import type { Workspace } from "../../js/playground/workspace.js";
import { AskForm, FIRST_QUESTION } from "./components/ask-form.js";
import { Dialog } from "./components/dialog.js";
import { Gallery } from "./components/gallery.js";
import { type Action, Header } from "./components/header.js";
import { Icon } from "./components/icon.js";
import { askModel, stopAsking } from "./engine/client.js";
import type { Question } from "./engine/protocol.js";
import { type Example, FIRST } from "./state/examples.js";
import { snippetOf } from "./state/snippet.js";
import { RepairView } from "./views/repair.js";
import { StreamView } from "./views/stream.js";
import { ToolsView } from "./views/tools.js";

const TOAST_MS = 2500;

/** A link in the address bar no longer describes the page once that has changed. Back returns to it. */
const leaveLink = () => location.hash && history.pushState(null, "", location.pathname + location.search);

export function App() {
  const [workspace, setWorkspace] = useState(FIRST);
  const [dialog, setDialog] = useState<"gallery" | "ask">();
  const [question, setQuestion] = useState(FIRST_QUESTION);
  const [isAsking, setIsAsking] = useState(false);
  const [problem, setProblem] = useState<string>();
  const [toast, setToast] = useState<{ text: string }>();
  /** A stream starts afresh for each example or link. */
  const [loads, setLoads] = useState(0);
  /** What the user had written when an example or a link took its place. */
  const [replaced, setReplaced] = useState<Workspace>();
  const isEdited = useRef(false);
  const { view } = workspace;

  function update<Part extends "repair" | "tools">(part: Part, change: Partial<Workspace[Part]>) {
    setWorkspace((current) => ({ ...current, [part]: { ...current[part], ...change } }));
  }

  const editing =
    <Part extends "repair" | "tools">(part: Part) =>
    (change: Partial<Workspace[Part]>) => {
      if ("text" in change) stopAsking();
      isEdited.current = true;
      leaveLink();
      update(part, change);
    };

  function load(parts: Partial<Workspace>) {
    stopAsking();
    const wasEdited = isEdited.current;
    isEdited.current = false;
    setWorkspace((current) => {
      if (wasEdited) setReplaced(current);
      return { ...current, ...parts };
    });
    setLoads((count) => count + 1);
    setProblem(undefined);
  }

  useEffect(() => {
    const open = () =>
      location.hash.length > 1 && workspaceIn(location.hash).then(load, ({ message }) => setProblem(message));
    open();
    addEventListener("hashchange", open);
    return () => removeEventListener("hashchange", open);
  }, []);

  useEffect(() => {
    const timer = toast && setTimeout(() => setToast(undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  async function copy(text: string, done: string, otherwise: string) {
    try {
      await navigator.clipboard.writeText(text);
      setToast({ text: done });
    } catch {
      setProblem(`The browser does not let this page write to the clipboard. ${otherwise}`);
    }
  }

  async function share() {
    try {
      history.replaceState(null, "", await fragmentOf(workspace));
      await copy(location.href, "Link copied", "The link is in the address bar.");
    } catch (error) {
      setProblem((error as Error).message);
    }
  }

  function copyCode() {
    try {
      copy(snippetOf(workspace), "TypeScript copied", "It does over HTTPS, and on localhost.");
    } catch {
      setProblem(`There is no code to copy until the ${view === "tools" ? "tools are" : "schema is"} valid JSON.`);
    }
  }

  function ask(asked: Question) {
    const part = view === "tools" ? "tools" : "repair";
    let text = "";
    setQuestion(asked);
    setDialog(undefined);
    setProblem(undefined);
    setIsAsking(true);
    askModel(asked, {
      onText(more) {
        text += more;
        update(part, { text });
      },
      onEnd(problem) {
        setIsAsking(false);
        setProblem(problem);
      },
    });
  }

  function restore(own: Workspace) {
    leaveLink();
    setReplaced(undefined);
    load(own);
    isEdited.current = true;
  }

  function choose({ view, input }: Example) {
    leaveLink();
    load({ view, ...input });
    setDialog(undefined);
  }

  const actions: Action[] = [
    { icon: "grid", label: "Examples", run: () => setDialog("gallery") },
    isAsking
      ? { icon: "pause", label: "Stop the model", run: stopAsking }
      : { icon: "chat", label: "Ask a model", run: () => setDialog("ask") },
    { icon: "code", label: "Copy as TypeScript", run: copyCode },
    { icon: "link", label: "Share", run: share, isPrimary: true },
  ];
  return (
    <>
      <Header view={view} onView={(view) => setWorkspace({ ...workspace, view })} actions={actions} />
      <main>
        {problem && (
          <div class="problem is-global">
            <p role="alert">{problem}</p>
            <button
              type="button"
              class="button is-icon is-small"
              aria-label="Dismiss"
              onClick={() => setProblem(undefined)}
            >
              <Icon name="cross" />
            </button>
          </div>
        )}
        {replaced && (
          <div class="problem is-global">
            <p role="alert">Your own text has been replaced.</p>
            <button type="button" class="button is-small" onClick={() => restore(replaced)}>
              Bring it back
            </button>
          </div>
        )}
        <div class="view" id="view" role="tabpanel" aria-labelledby={`tab-${view}`}>
          {view === "repair" && <RepairView input={workspace.repair} onChange={editing("repair")} />}
          {view === "tools" && <ToolsView input={workspace.tools} onChange={editing("tools")} />}
          {view === "stream" && <StreamView key={loads} input={workspace.repair} onChange={editing("repair")} />}
        </div>
        <div class="toast" aria-live="polite">
          {toast && <span>{toast.text}</span>}
        </div>
      </main>
      <Dialog title="Examples" isOpen={dialog === "gallery"} onClose={() => setDialog(undefined)}>
        <Gallery onChoose={choose} />
      </Dialog>
      <Dialog title="Ask a model" isOpen={dialog === "ask"} onClose={() => setDialog(undefined)}>
        <AskForm question={question} onAsk={ask} />
      </Dialog>
    </>
  );
}

import { useCallback, useState } from "preact/hooks";
import { AskForm } from "./components/ask-form.js";
import { Dialog } from "./components/dialog.js";
import { DropZone } from "./components/drop-zone.js";
import { Gallery } from "./components/gallery.js";
import { type Action, Header } from "./components/header.js";
import { HistoryList } from "./components/history-list.js";
import { Notices } from "./components/notices.js";
import { RecordList } from "./components/record-list.js";
import { ask, asking } from "./state/asking.js";
import { useCell } from "./state/cell.js";
import type { Example } from "./state/examples.js";
import type { Question } from "./state/question.js";
import { openRecord } from "./state/records.js";
import { copyCode, share } from "./state/sharing.js";
import { partOf } from "./state/texts.js";
import { switchTheme } from "./state/theme.js";
import { edit, replace, replacements, update, work } from "./state/work.js";
import { RepairView } from "./views/repair.js";
import { StreamView } from "./views/stream.js";
import { ToolsView } from "./views/tools.js";

type DialogTitle = "Examples" | "Ask a model" | "Records" | "History";

export function App() {
  const { view, repair, tools } = useCell(work).workspace;
  const streamKey = useCell(replacements);
  const request = useCell(asking);
  const [dialog, setDialog] = useState<DialogTitle>();
  const close = () => setDialog(undefined);
  const titled = (title: DialogTitle) => ({
    title,
    isOpen: dialog === title,
    // A dialog also closes when another takes its place.
    onClose: () => setDialog((open) => (open === title ? undefined : open)),
  });

  function choose({ view, input }: Example) {
    replace({ view, ...input }, "example");
    close();
  }

  function submit(question: Question) {
    ask(question);
    close();
  }

  const openFile = useCallback(async (file: File) => {
    // An open dialog would cover the notice of progress or failure.
    setDialog(undefined);
    if (await openRecord(file)) setDialog("Records");
  }, []);

  const actions: Action[] = [
    { icon: "grid", label: "Examples", run: () => setDialog("Examples") },
    request
      ? { icon: "pause", label: "Stop the model", run: () => request.abort() }
      : { icon: "chat", label: "Ask a model", run: () => setDialog("Ask a model") },
    { icon: "file", label: "Records", run: () => setDialog("Records") },
    { icon: "clock", label: "History", run: () => setDialog("History") },
    { icon: "code", label: "Copy as TypeScript", run: copyCode },
  ];
  return (
    <>
      <Header view={view} onView={(view) => update({ view })} actions={actions} onShare={share} onTheme={switchTheme} />
      <main>
        <Notices />
        <div class="view" id="view" role="tabpanel" aria-labelledby={`tab-${view}`}>
          {view === "repair" && <RepairView input={repair} onChange={(change) => edit("repair", change)} />}
          {view === "tools" && <ToolsView input={tools} onChange={(change) => edit("tools", change)} />}
          {view === "stream" && (
            <StreamView key={streamKey} input={repair} onChange={(change) => edit("repair", change)} />
          )}
        </div>
        <DropZone onFile={openFile} />
      </main>
      <Dialog {...titled("Examples")}>
        <Gallery onChoose={choose} />
      </Dialog>
      <Dialog {...titled("Ask a model")}>
        <AskForm part={partOf(view)} onAsk={submit} />
      </Dialog>
      <Dialog {...titled("Records")}>
        <RecordList onFile={openFile} onDone={close} />
      </Dialog>
      <Dialog {...titled("History")}>
        <HistoryList onDone={close} />
      </Dialog>
    </>
  );
}

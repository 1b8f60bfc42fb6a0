// The workspace as a link or as code.
import { fragmentOf, workspaceIn } from "../../../js/playground/link.js";
import { Cell } from "./cell.js";
import { dismiss, notify } from "./notices.js";
import { snippetOf } from "./snippet.js";
import { leaveLink, replace, work } from "./work.js";

const TOAST_MS = 2500;

/** Says for a moment what has been copied. */
export const toast = new Cell("");
let toastTimer: ReturnType<typeof setTimeout> | undefined;

/** After a reload, the tab's saved work is at least as new as the link in its address bar, so that work stays. */
export async function openLink({ isReload = false } = {}): Promise<void> {
  if (location.hash.length <= 1) return;
  try {
    const linked = await workspaceIn(location.hash);
    if (!isReload) replace(linked, "link");
    else if (JSON.stringify(linked) !== JSON.stringify(work.value.workspace)) leaveLink();
  } catch (error) {
    notify({ topic: "link", text: (error as Error).message });
  }
}

export async function share(): Promise<void> {
  const { workspace } = work.value;
  try {
    const link = new URL(await fragmentOf(workspace), location.href).href;
    // If the user has typed meanwhile, the link no longer describes the page.
    if (work.value.workspace === workspace) history.replaceState(null, "", link);
    dismiss("link");
    await copy(link, "Link copied", "The link is in the address bar.");
  } catch (error) {
    notify({ topic: "link", text: (error as Error).message });
  }
}

function code(): string | undefined {
  try {
    return snippetOf(work.value.workspace);
  } catch {
    return undefined;
  }
}

export function copyCode(): void {
  const text = code();
  if (text !== undefined) return void copy(text, "TypeScript copied", "It does over HTTPS, and on localhost.");
  const { view } = work.value.workspace;
  const subject = view === "tools" ? "tools are" : "schema is";
  notify({ topic: "code", text: `There is no code to copy until the ${subject} valid JSON.` });
  work.listeners.add(function dismissWhenUntrue() {
    if (work.value.workspace.view === view && code() === undefined) return;
    dismiss("code");
    work.listeners.delete(dismissWhenUntrue);
  });
}

async function copy(text: string, done: string, otherwise: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const problem = `The browser does not let this page write to the clipboard. ${otherwise}`;
    return notify({ topic: "clipboard", text: problem });
  }
  dismiss("clipboard");
  toast.value = done;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => {
    toast.value = "";
  }, TOAST_MS);
}

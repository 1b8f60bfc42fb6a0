import { render } from "preact";
import { App } from "./app.js";
import { openLink } from "./state/sharing.js";
import { applyTheme } from "./state/theme.js";
import { loadWork } from "./state/work.js";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/dialogs.css";
import "./styles/results.css";
import "./styles/editor.css";

// The saved work comes first, so that a link which replaces it can put it in the history.
const isReload = await loadWork();
applyTheme();
await openLink({ isReload });
addEventListener("hashchange", () => openLink());
render(<App />, document.getElementById("app") as HTMLElement);

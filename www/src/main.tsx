import { render } from "preact";
import { App } from "./app.js";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/results.css";
import "./styles/editor.css";

render(<App />, document.getElementById("app") as HTMLElement);

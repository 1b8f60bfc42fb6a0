// The page that `llmend eval report --html` writes. The command puts the totals beside this script.
import { render } from "preact";
import { Dashboard } from "./dashboard.js";
import "./styles.css";

const data = JSON.parse(document.querySelector('script[type="application/json"]')?.textContent ?? "");
render(<Dashboard {...data} />, document.querySelector("main") as HTMLElement);

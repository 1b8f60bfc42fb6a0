import { VIEWS, type ViewName } from "../../../js/playground/workspace.js";
import { Icon, type IconName } from "./icon.js";

export interface Action {
  icon: IconName;
  label: string;
  run(): void;
  isPrimary?: boolean;
}

const NAMES = Object.keys(VIEWS) as ViewName[];
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

export function Header({ view, onView, actions }: { view: ViewName; onView(view: ViewName): void; actions: Action[] }) {
  const onKeyDown = ({ key }: KeyboardEvent) => {
    const next = STEPS[key] && NAMES.at((NAMES.indexOf(view) + STEPS[key]) % NAMES.length);
    if (!next) return;
    onView(next);
    document.getElementById(`tab-${next}`)?.focus();
  };
  return (
    <header class="top">
      <h1>
        <img src="./icon.svg" alt="" width="26" height="26" />
        llmend <span class="quiet">playground</span>
      </h1>
      <div class="tabs" role="tablist" aria-label="View" onKeyDown={onKeyDown}>
        {NAMES.map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            id={`tab-${name}`}
            aria-controls="view"
            aria-selected={name === view}
            tabIndex={name === view ? 0 : -1}
            onClick={() => onView(name)}
          >
            {VIEWS[name]}
          </button>
        ))}
      </div>
      <div class="actions">
        {actions.map(({ icon, label, run, isPrimary }) => (
          <button
            key={icon}
            type="button"
            class={isPrimary ? "button is-primary" : "button"}
            title={label}
            onClick={run}
          >
            <Icon name={icon} />
            <span class="button-label">{label}</span>
          </button>
        ))}
        <button type="button" class="button is-icon" aria-label="Switch between light and dark" onClick={switchTheme}>
          <Icon name="theme" />
        </button>
      </div>
    </header>
  );
}

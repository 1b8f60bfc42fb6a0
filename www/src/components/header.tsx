import { VIEWS, type ViewName } from "../../../js/playground/workspace.js";
import { Icon, type IconName } from "./icon.js";

export interface Action {
  icon: IconName;
  label: string;
  run(): void;
}

interface Props {
  view: ViewName;
  onView(view: ViewName): void;
  actions: Action[];
  onShare(): void;
  onTheme(): void;
}

const NAMES = Object.keys(VIEWS) as ViewName[];
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Header({ view, onView, actions, onShare, onTheme }: Props) {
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
        {actions.map(({ icon, label, run }, place) => (
          // By place, so that "Ask a model" keeps the focus when it becomes "Stop the model".
          <button key={place} type="button" class="button" onClick={run}>
            <Icon name={icon} />
            {label}
          </button>
        ))}
      </div>
      <div class="page-actions">
        <button type="button" class="button is-primary" onClick={onShare}>
          <Icon name="link" />
          Share
        </button>
        <button type="button" class="button" aria-label="Theme: switch between light and dark" onClick={onTheme}>
          <Icon name="theme" />
          Theme
        </button>
      </div>
    </header>
  );
}

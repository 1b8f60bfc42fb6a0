import { useCell } from "../state/cell.js";
import { dismiss, notices } from "../state/notices.js";
import { toast } from "../state/sharing.js";
import { Icon } from "./icon.js";

export function Notices() {
  const copied = useCell(toast);
  return (
    <div>
      {useCell(notices).map(({ topic, text, kind = "error", action }) => (
        <div key={topic + kind} class={`notice tone-${kind === "error" ? "error" : "plain"}`}>
          <p role={kind === "progress" ? "status" : "alert"}>{text}</p>
          {action && (
            <button type="button" class="button is-outlined" onClick={action.run}>
              {action.label}
            </button>
          )}
          <button type="button" class="button is-icon" aria-label="Dismiss" onClick={() => dismiss(topic)}>
            <Icon name="cross" />
          </button>
        </div>
      ))}
      <div class="toast" aria-live="polite">
        {copied && <span>{copied}</span>}
      </div>
    </div>
  );
}

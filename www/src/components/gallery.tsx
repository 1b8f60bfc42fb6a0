import { VIEWS } from "../../../js/playground/workspace.js";
import { EXAMPLES, type Example } from "../state/examples.js";

export function Gallery({ onChoose }: { onChoose(example: Example): void }) {
  return (
    <div class="dialog-body">
      {Object.entries(VIEWS).map(([view, title]) => (
        <div key={view}>
          <h3>{title}</h3>
          <ul class="gallery">
            {EXAMPLES.filter((example) => example.view === view).map((example) => (
              <li key={example.title}>
                <button type="button" onClick={() => onChoose(example)}>
                  <strong>{example.title}</strong>
                  <span class="quiet">{example.about}</span>
                </button>
              </li>
            ))}
          </ul>
        </div>
      ))}
    </div>
  );
}

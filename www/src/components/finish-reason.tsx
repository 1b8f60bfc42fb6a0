import { FINISH_REASONS, type FinishReason } from "../../../js/playground/workspace.js";

export function FinishReasonField({ value, onChange }: { value: FinishReason; onChange(value: FinishReason): void }) {
  return (
    <label class="inline-field">
      Finish reason
      <select value={value} onChange={({ currentTarget }) => onChange(currentTarget.value as FinishReason)}>
        {FINISH_REASONS.map((reason) => (
          <option key={reason} value={reason}>
            {reason || "unknown"}
          </option>
        ))}
      </select>
    </label>
  );
}

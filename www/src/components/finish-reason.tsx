import { FINISH_REASONS, type FinishReason } from "../../../js/playground/workspace.js";
import { Choice } from "./choice.js";

export function FinishReasonField(props: { value: FinishReason; onChange(value: FinishReason): void }) {
  return <Choice label="Finish reason" values={FINISH_REASONS} blank="unknown" {...props} />;
}

import type { TextResult } from "../repairer.js";
import { counted, printable } from "./text.js";

/** How the lines of `repair --lines` have ended so far. */
export class Tally {
  #valid = 0;
  #repaired = 0;
  #lossy = 0;
  #refused = 0;
  readonly #reasons = new Map<string, number>();

  add({ success, editCount, risk, errors: [error] }: TextResult): void {
    if (!success) this.#refused += 1;
    else if (editCount === 0) this.#valid += 1;
    else this.#repaired += 1;
    if (success && risk === "lossy") this.#lossy += 1;
    if (error) this.#reasons.set(error.reason, (this.#reasons.get(error.reason) ?? 0) + 1);
  }

  summary(): string {
    const total = counted(this.#valid + this.#repaired + this.#refused, "line");
    const lossy = this.#lossy > 0 ? ` (${this.#lossy} lossy)` : "";
    const reasons = [...this.#reasons]
      .sort(([, one], [, other]) => other - one)
      .map(([name, count]) => `${count} ${name}`);
    const byReason = reasons.length > 0 ? ` (${printable(reasons.join(", "))})` : "";
    return `${total}: ${this.#valid} valid, ${this.#repaired} repaired${lossy}, ${this.#refused} refused${byReason}`;
  }
}

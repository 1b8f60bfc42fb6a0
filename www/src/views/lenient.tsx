import { LENIENT } from "../../../js/playground/workspace.js";
import type { LenientKind } from "../../../js/repair/types.js";
import { Section } from "../components/panels.js";

const KINDS = Object.keys(LENIENT) as LenientKind[];

interface Props {
  chosen: LenientKind[] | undefined;
  onChange(chosen: LenientKind[]): void;
}

/** A switch for each kind of the option `lenient`. */
export function LenientKinds({ chosen = [], onChange }: Props) {
  const toggle = (kind: LenientKind) => onChange(KINDS.filter((it) => chosen.includes(it) !== (it === kind)));
  return (
    <Section title="Lenient readings" aside={<span class="quiet">each is a guess</span>}>
      <ul class="rows">
        {KINDS.map((kind) => (
          <li key={kind} class="step">
            <div class="step-head">
              <label>
                <input type="checkbox" class="switch" checked={chosen.includes(kind)} onChange={() => toggle(kind)} />
                <code>{kind}</code>
              </label>
              <span class="quiet step-about">{LENIENT[kind]}</span>
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}

import { Fragment } from "preact";
import { ablationLabel, setupLabel } from "../../js/eval/results/columns.js";
import type { Scored } from "../../js/eval/results/scores.js";

export const fullLabel = (it: Scored) => `${setupLabel(it)}, ${ablationLabel(it)}`;

/** Lets a name such as `data_gap_recovery` wrap after an underscore. */
export const wrappable = (name: string) =>
  name.split(/(?<=_)/).map((part, index) => (
    <Fragment key={index}>
      {index > 0 && <wbr />}
      {part}
    </Fragment>
  ));

export const Name = ({ it }: { it: Scored }) => (
  <>
    <span class="ablation" data-ablation={it.ablation}>
      {wrappable(ablationLabel(it))}
    </span>{" "}
    <span class="setup">{setupLabel(it)}</span>
  </>
);

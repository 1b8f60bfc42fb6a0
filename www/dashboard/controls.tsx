import type { Entry } from "../../js/eval/results/types.js";
import { ALL, CHOICES, FILTERS, type Filter, type View } from "./view.js";

interface Props {
  entries: Entry[];
  view: View;
  onChange(change: Partial<View>): void;
}

export function Controls({ entries, view, onChange }: Props) {
  const select = (name: keyof View, title: string, options: string[][]) => (
    <label key={name}>
      {title}
      <select
        name={name}
        value={String(view[name])}
        onChange={(event) => onChange({ [name]: event.currentTarget.value })}
      >
        {options.map(([value, words]) => (
          <option key={value} value={value}>
            {words}
          </option>
        ))}
      </select>
    </label>
  );
  const toggle = (name: "showsRetired" | "showsUnfinished", title: string, count: number) => (
    <label class="toggle">
      <input type="checkbox" checked={view[name]} onChange={() => onChange({ [name]: !view[name] })} />
      {title} ({count})
    </label>
  );
  const valuesOf = (field: Filter) => [...new Set(entries.map((it) => it[field]))].sort().map((it) => [it, it]);
  return (
    <section class="controls" aria-label="Filters">
      {Object.entries(FILTERS).map(([field, title]) =>
        select(field as Filter, title, [[ALL, "All"], ...valuesOf(field as Filter)]),
      )}
      {Object.entries(CHOICES).map(([name, [title, words]]) =>
        select(name as keyof View, title, Object.entries(words)),
      )}
      {toggle("showsUnfinished", "Show unfinished", entries.filter((it) => it.isUnfinished).length)}
      {toggle("showsRetired", "Show retired", entries.filter((it) => it.isRetired).length)}
    </section>
  );
}

interface Props<Value extends string> {
  label: string;
  values: readonly Value[];
  value: Value;
  /** What to call the value `""`. */
  blank?: string;
  onChange(value: Value): void;
}

/** A labelled list to choose one value from. */
export function Choice<Value extends string>({ label, values, value, blank, onChange }: Props<Value>) {
  return (
    <label class="inline-field">
      {label}
      <select value={value} onChange={({ currentTarget }) => onChange(currentTarget.value as Value)}>
        {values.map((it) => (
          <option key={it} value={it}>
            {it || blank}
          </option>
        ))}
      </select>
    </label>
  );
}

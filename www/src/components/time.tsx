const FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** In the user's time zone. A record's time is only known to be text, so one that is no date is shown as it is. */
export function Time({ value }: { value: number | string }) {
  const date = new Date(value);
  if (Number.isNaN(date.getTime())) return <span>{value}</span>;
  return <time dateTime={date.toISOString()}>{FORMAT.format(date)}</time>;
}

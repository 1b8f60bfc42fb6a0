/**
 * Maps the libraries' string formats to JSON Schema's. One that JSON Schema lacks is named by its layout, as "HH:MM".
 */
const FORMATS = new Map([
  ...["date", "date-time", "duration", "email", "uri", "url", "uuid", "ipv4", "ipv6"].map((it) => [it, it] as const),
  // Zod
  ["datetime", "date-time"],
  ["time", "HH:MM:SS"],
  // Valibot
  ["iso_date", "date"],
  ["iso_timestamp", "date-time"],
  ["iso_date_time", "YYYY-MM-DDTHH:MM"],
  ["iso_time", "HH:MM"],
  ["iso_time_second", "HH:MM:SS"],
  ["rfc_email", "email"],
]);

/** Zod's options for a time. A `precision` counts the digits after the seconds, and -1 leaves the seconds out. */
export interface TimeOptions {
  local?: boolean;
  precision?: number | null;
}

export function formatNamed(name: string | undefined, { local, precision }: TimeOptions = {}): string | undefined {
  const format = FORMATS.get(name ?? "");
  if (!local && !precision) return format;
  const time = precision === -1 ? "HH:MM" : `HH:MM:SS${precision ? `.${"s".repeat(precision)}` : ""}`;
  return name === "time" ? time : `YYYY-MM-DDT${time}${local ? "" : "Z"}`;
}

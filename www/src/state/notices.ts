// The messages above the view. There is at most one on each topic.
import { Cell } from "./cell.js";

type Topic = "storage" | "unreadable" | "replaced" | "link" | "model" | "record" | "clipboard" | "code";

export interface Notice {
  topic: Topic;
  text: string;
  /** The default is "error". A "progress" notice says what the page is waiting for. */
  kind?: "error" | "info" | "progress";
  action?: { label: string; run(): void };
}

export const notices = new Cell<Notice[]>([]);

export function notify(notice: Notice): void {
  notices.value = [...notices.value.filter(({ topic }) => topic !== notice.topic), notice];
}

export function dismiss(...topics: Topic[]): void {
  const kept = notices.value.filter(({ topic }) => !topics.includes(topic));
  if (kept.length < notices.value.length) notices.value = kept;
}

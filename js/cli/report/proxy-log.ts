// Every line that the running proxy writes, in each format of `--log-format`.
import type { ProxyEvent } from "../../proxy/types.js";
import { say } from "../io/output.js";
import { requestLine, withClippedNames } from "./request-line.js";
import { errorLine, printable } from "./text.js";

export interface ProxyLog {
  request(event: ProxyEvent): Promise<void>;
  info(message: string): Promise<void>;
  /** `details` are further lines, such as a server's last output. */
  error(message: string, details?: string[]): Promise<void>;
}

/** Logs a line of JSON. It stays valid, since `printable` changes only characters in strings, using JSON's escapes. */
const sayJson = (record: object) => say([printable(JSON.stringify(record))]);
const now = () => new Date().toISOString();

export const PROXY_LOGS = {
  logfmt: {
    request: (event) => say([requestLine(withClippedNames(event))]),
    info: (message) => say([printable(message)]),
    error: (message, details = []) => say([errorLine(message), ...details.map(printable)]),
  },
  json: {
    request: (event) => sayJson(withClippedNames(event)),
    info: (message) => sayJson({ type: "info", time: now(), message }),
    error: (message, details = []) => sayJson({ type: "error", time: now(), message, details }),
  },
} satisfies Record<string, ProxyLog>;

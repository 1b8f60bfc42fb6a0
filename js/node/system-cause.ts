import { getSystemErrorMap } from "node:util";

/** Returns just the cause, such as "no such file or directory", without the code, call and path that Node adds. */
export function systemCause({ errno, message }: NodeJS.ErrnoException): string {
  return (errno && getSystemErrorMap().get(errno)?.[1]) || message;
}

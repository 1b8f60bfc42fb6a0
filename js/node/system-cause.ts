import { getSystemErrorMap } from "node:util";

/** "no such file or directory", without the code, call and path that Node puts around it. */
export function systemCause({ errno, message }: NodeJS.ErrnoException): string {
  return (errno && getSystemErrorMap().get(errno)?.[1]) || message;
}

import { getSystemErrorMap } from "node:util";

export const EXIT_REFUSED = 1;
export const EXIT_USAGE = 2;

/** The command cannot do its work, through no fault of the model's output. */
export class UsageError extends Error {}

/** "no such file or directory", without the code, call and path that Node puts around it. */
export function systemCause({ errno, message }: NodeJS.ErrnoException): string {
  return (errno && getSystemErrorMap().get(errno)?.[1]) || message;
}

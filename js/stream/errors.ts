import { StructuredRepairError } from "../errors.js";

/** How much of a server's text an error quotes. */
export const QUOTED_LENGTH = 500;

export const quote = (value: unknown) => JSON.stringify(value).slice(0, QUOTED_LENGTH);

export const sourceFailed = (message: string, context?: Record<string, unknown>) =>
  new StructuredRepairError(message, "SOURCE_FAILED", context);

export const startMissed = () =>
  new TypeError("The start of this stream has gone by. Pass it to `repairStream` before awaiting anything");

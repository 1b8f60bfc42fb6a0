export const EXIT_REFUSED = 1;
export const EXIT_USAGE = 2;

/** The command cannot do its work, through no fault of the model's output. */
export class UsageError extends Error {}

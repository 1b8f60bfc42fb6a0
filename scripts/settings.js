// The flags of `npm run build`. CONTRIBUTING.md says when to use which.
import { parseArgs } from "node:util";

const flag = { type: "boolean" };
const { values } = parseArgs({ options: { quick: flag, "full-only": flag, "no-types": flag, names: flag } });

export const { quick: isQuick, "full-only": isFullOnly, "no-types": skipsTypes, names: keepsNames } = values;
/** Browsers get the full entry compiled for size, since they have to download it. Other hosts get it compiled for speed. */
export const hasBrowserBinary = !isQuick && !isFullOnly;
/** The entries' binaries. */
export const jsBinaries = isFullOnly ? ["full"] : ["full", "lite"];

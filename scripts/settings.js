// The flags of `npm run build`. CONTRIBUTING.md says when to use which.
import { parseArgs } from "node:util";

const flag = { type: "boolean" };
const { values } = parseArgs({ options: { quick: flag, "full-only": flag, "no-types": flag, names: flag } });

export const { quick: isQuick, "full-only": isFullOnly, "no-types": skipsTypes, names: keepsNames } = values;
/** The binaries that JavaScript calls. */
export const jsBinaries = isFullOnly ? ["full"] : ["full", "lite"];

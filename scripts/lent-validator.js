// Bundles js/wasm/validator, which lite's binary imports, with `@cfworker/json-schema`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.js";

const VALIDATE = join(root, "node_modules/@cfworker/json-schema/dist/esm/validate.js");

/**
 * Patches the library so that its recursive calls can be intercepted, and drops its `$ref` lookup and path escaping.
 */
const CHANGES = {
  "import { dereference } from './dereference.js';": "",
  "import { encodePointer } from './pointer.js';": "const encodePointer = (key) => key;",
  "export function validate(": `let validate;
    export const intercept = (inner) => ((validate = inner), validateLevel);
    export { format };
    function validateLevel(`,
};

function adapted(source, [before, after]) {
  if (!source.includes(before)) throw new Error("@cfworker/json-schema has changed. Adapt CHANGES to it");
  return source.replace(before, after);
}

export const lentValidatorPlugin = {
  name: "lent-validator",
  setup(plugin) {
    plugin.onResolve({ filter: /^#validator$/ }, () => ({ path: join(root, "js/wasm/validator/index.ts") }));
    plugin.onResolve({ filter: /^#cfworker$/ }, () => ({ path: VALIDATE }));
    plugin.onLoad({ filter: /json-schema.dist.esm.validate\.js$/ }, () => ({
      contents: Object.entries(CHANGES).reduce(adapted, readFileSync(VALIDATE, "utf8")),
    }));
  },
};

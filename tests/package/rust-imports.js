// Which files of a crate each Rust file takes names from. A re-export is followed to the file that defines the name.
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";

const COMMENTS_AND_LITERALS = /\/\/[^\n]*|\br(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'/gsu;
const UNIT_TESTS = /^#\[cfg\(test\)\]\nmod \w+ \{.*?^\}/gms;
const USE = /\buse\s+([^;]+);/g;
// Neither a macro's `$crate::a` nor the `pub(in crate::a)` of a visibility uses anything.
const PATH = /(?<![\w:$]|\(in )\w+(?:::\w+)+/g;

/** `a::{b, c::{self, D as E}}` gives b, c and E, each with its whole path. */
function namesInUse(tree) {
  const [names, prefixes] = [[], [[]]];
  for (const [, path, alias, brace] of tree.matchAll(/([\w:*]+)(?:\s+as\s+(\w+))?(\{)?|\}/g)) {
    const segments = [...prefixes.at(-1), ...(path?.split("::") ?? [])].filter((it) => it && it !== "self");
    if (!path) prefixes.pop();
    else if (brace) prefixes.push(segments);
    else names.push([alias ?? segments.at(-1), segments]);
  }
  return names;
}

function readModule(folder, file) {
  const code = readFileSync(join(folder, file), "utf8").replace(COMMENTS_AND_LITERALS, "").replace(UNIT_TESTS, "");
  const uses = Array.from(code.matchAll(USE)).flatMap(([, tree]) => namesInUse(tree));
  const inline = Array.from(code.replace(USE, "").matchAll(PATH), ([path]) => path.split("::"));
  const segments = file.replace(/\.rs$/, "").split(sep);
  const path = file === "lib.rs" ? [] : segments.filter((segment) => segment !== "mod");
  return { file, path, imported: new Map(uses), named: [...uses.map(([, used]) => used), ...inline] };
}

/** A map from each file under `folder`, which holds a crate's `lib.rs`, to the files that it uses. */
export function rustImports(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".rs"));
  const modules = files.map((file) => readModule(folder, file));
  const byPath = new Map(modules.map((module) => [module.path.join("::"), module]));

  /** A name from another crate ends at the module that wrote it. */
  function definer(module, [name, ...rest]) {
    if (name === undefined) return module;
    const path = name === "crate" ? [] : name === "super" ? module.path.slice(0, -1) : [...module.path, name];
    const [next, imported] = [byPath.get(path.join("::")), module.imported.get(name)];
    // A function may be re-exported from a module of the same name.
    const isShadowed = rest.length === 0 && imported?.length > 1 && imported[0] === name;
    if (next && !isShadowed) return definer(next, rest);
    return imported && (next || imported[0] !== name) ? definer(module, [...imported, ...rest]) : module;
  }

  const usedBy = (module) => new Set(module.named.map((path) => definer(module, path).file));
  return new Map(modules.map((module) => [module.file, [...usedBy(module)].filter((file) => file !== module.file)]));
}

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { outputOf, root } from "./run.js";
import { COMPONENT_TARGET, JS_TARGET } from "./toolchain.js";

export function manifestOf(folder) {
  return JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
}

function licenceFiles(folder) {
  const found = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => /^(licen[cs]e|copying)/i.test(name));
  const inside = (name) => readdirSync(join(folder, name)).map((file) => join(name, file));
  return found.flatMap((entry) => (entry.isDirectory() ? inside(entry.name) : entry.name));
}

/** Each npm package that has a file among `paths`. */
export function packagesAmong(paths) {
  const folders = paths.flatMap((path) => path.match(/node_modules\/(?:.*\/node_modules\/)?(?:@[^/]+\/)?[^/]+/) ?? []);
  return [...new Set(folders)].sort().map((folder) => ({ ...manifestOf(folder), folder: join(root, folder) }));
}

/** Each crate that is linked into a binary. */
export function crates() {
  const cargo = (option, ...args) =>
    outputOf("cargo", [...args, "--locked", `${option}=${JS_TARGET}`, `${option}=${COMPONENT_TARGET}`]);
  const linked = cargo(
    "--target",
    "tree",
    "--package=llmend-js",
    "--package=llmend-component",
    "--edges=normal,no-proc-macro",
    "--prefix=none",
    "--format=<{p}>",
  );
  return JSON.parse(cargo("--filter-platform", "metadata", "--format-version=1"))
    .packages.filter(({ name, version, source }) => source && linked.includes(`<${name} v${version}>`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

/** Builds the licence notices. MIT is chosen where there is a choice, and a shared text is printed only once. */
export function notices(subject, packages) {
  const names = new Map();
  for (const { name, version, license, folder } of packages) {
    const all = licenceFiles(folder);
    const mit = /\bAND\b/.test(license) ? [] : all.filter((file) => /mit/i.test(file));
    const texts = (mit.length > 0 ? mit : all).map((file) => readFileSync(join(folder, file), "utf8").trim());
    if (texts.length === 0 && !license) throw new Error(`${name} is bundled, but has no licence`);
    const text = texts.join("\n\n") || `Licensed under ${license}.`;
    names.set(text, [...(names.get(text) ?? []), `${name} ${version}`]);
  }
  const sections = Array.from(names, ([text, owners]) => `${owners.join(", ")}\n\n${text}\n`);
  return [`${subject} these packages.\n`, ...sections].join(`\n${"-".repeat(80)}\n\n`);
}

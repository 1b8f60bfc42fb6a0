import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.js";

export function manifestOf(folder) {
  return JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
}

/** The licence of each npm package that has a file among `paths`. */
export function notices(subject, paths) {
  const folders = paths.flatMap((path) => path.match(/node_modules\/(?:.*\/node_modules\/)?(?:@[^/]+\/)?[^/]+/) ?? []);
  const sections = [...new Set(folders)].sort().map((folder) => {
    const { name, version } = manifestOf(folder);
    const licence = readdirSync(join(root, folder)).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} is bundled, but has no licence file`);
    return `${name} ${version}\n\n${readFileSync(join(root, folder, licence), "utf8").trim()}\n`;
  });
  return [`${subject} these packages.\n`, ...sections].join(`\n${"-".repeat(80)}\n\n`);
}

// Takes the place of a guide's `npm install`, so that no registry is needed. npm itself installs the tarball.
// Each other package is linked from this project, and so a program can import only what its guide has named.
import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";

const names = process.argv.slice(2);
const isTarball = (name) => name.endsWith(".tgz");

for (const tarball of names.filter(isTarball)) execFileSync("npm", ["install", "--offline", tarball]);
for (const name of names.filter((name) => !isTarball(name))) {
  const link = join("node_modules", name);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(realpathSync(new URL(`../../node_modules/${name}`, import.meta.url)), link);
}

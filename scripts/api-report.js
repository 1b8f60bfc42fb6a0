// Writes what users may rely on into api/: each entry's declarations, and the command's flags. With --check, it only
// compares, so that no change to them goes unseen.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { root } from "./run.js";

const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;
const packageJsonFullPath = join(root, "package.json");
const { exports } = JSON.parse(readFileSync(packageJsonFullPath, "utf8"));

function declarationsOf(types) {
  const folder = mkdtempSync(join(tmpdir(), "llmend-api-"));
  const compilerOptions = { module: "nodenext", target: "es2022", types: [], skipLibCheck: true };
  const configObject = {
    projectFolder: root,
    mainEntryPointFilePath: types,
    newlineKind: "lf",
    compiler: { overrideTsconfig: { compilerOptions, files: [types] } },
    apiReport: {
      enabled: true,
      includeForgottenExports: true,
      reportFileName: "entry",
      reportFolder: folder,
      reportTempFolder: folder,
    },
  };
  const config = ExtractorConfig.prepare({ configObject, packageJsonFullPath });
  Extractor.invoke(config, {
    localBuild: true,
    messageCallback: (message) => Object.assign(message, { handled: true }),
  });
  const [, code] = readFileSync(join(folder, "entry.api.md"), "utf8").match(/```ts\n+(.*)```/s);
  rmSync(folder, { recursive: true });
  // Drop API Extractor's comments, which are about documentation and are not part of the interface.
  return code
    .replace(/^ *\/\/.*\n/gm, "")
    .trimEnd()
    .concat("\n");
}

/** Each command's usage and flags, without the words that explain them. */
function flagsOf(path) {
  const help = execFileSync(process.execPath, [join(root, "pkg/cli.js"), ...path, "--help"], { encoding: "utf8" });
  const flags = help.match(/(?<=^ {2})-.*?(?= {2}|$)/gm) ?? [];
  const commands = help.match(/^Commands:\n(.+\n)+/m)?.[0].match(/(?<=^ {2})(?!help)[a-z]+/gm) ?? [];
  const own = `${help.split("\n")[0]}\n${flags.map((flag) => `  ${flag}\n`).join("")}`;
  return [own, ...commands.map((name) => flagsOf([...path, name]))].join("\n");
}

// `llmend/lite` has the declarations of `llmend`.
const entries = new Set(Object.values(exports).flatMap((entry) => entry.import?.types ?? []));
const reports = [
  ...Array.from(entries, (types) => [
    `${types.split("/").at(-2).replace("types", "llmend")}.txt`,
    declarationsOf(join(root, types)),
  ]),
  ["command.txt", flagsOf([])],
];
for (const [name, text] of reports) {
  const path = join(root, "api", name);
  if (!check) writeFileSync(path, text);
  else if (readFileSync(path, "utf8").replaceAll("\r\n", "\n") !== text) {
    console.error(
      `The interface differs from api/${name}. Run \`npm run api\`, and see in the diff that it only adds.`,
    );
    process.exitCode = 1;
  }
}

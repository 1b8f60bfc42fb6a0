// bindings/js without the project's scripts. It needs wasm-pack on the path.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { cacheRoot, outputOf } from "../../scripts/run.js";
import { install, rustFlags } from "../../scripts/toolchain.js";
import { emptyProject, root, run } from "../package/support.js";

const folder = emptyProject();

/** wasm-pack would download this command. It has to be of exactly the crate's version. */
function installWasmBindgen() {
  const [, version] = readFileSync(join(root, "Cargo.lock"), "utf8").match(/name = "wasm-bindgen"\s+version = "(.+)"/);
  if (outputOf(join(cacheRoot, "bin/wasm-bindgen"), ["--version"]) === `wasm-bindgen ${version}`) return;
  install(["wasm-bindgen-cli", "--version", version, "--bin", "wasm-bindgen", "--root", cacheRoot]);
}

test("wasm-pack builds a module that repairs the deepest input", async () => {
  installWasmBindgen();
  const args = ["build", "bindings/js", "--mode=no-install", "--no-opt", "--target=web", `--out-dir=${folder}`];
  // The flags only rename paths in panic messages. With the same ones, Cargo reuses what the package's build compiled.
  run(root, "wasm-pack", [...args, "--", ...rustFlags], {
    PATH: join(cacheRoot, "bin") + delimiter + process.env.PATH,
  });

  const core = await import(pathToFileURL(join(folder, "llmend_js.js")));
  core.initSync({ module: readFileSync(join(folder, "llmend_js_bg.wasm")) });
  const schema = JSON.stringify({ anyOf: [{ type: "integer" }, { type: "array", items: { $ref: "#" } }] });
  const nested = (value) => `${"[".repeat(512)}${value}${"]".repeat(512)}`;
  core.numberSchema(0, Buffer.from(schema), false);
  const [json] = core.repair(Buffer.from(nested('"1"')), 0, false, false);
  assert.equal(json, nested(1));
});

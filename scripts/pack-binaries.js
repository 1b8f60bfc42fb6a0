// Writes each binary in the forms that `imports` in package.json chooses among. None needs a loader or a file to read.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { build, transform } from "esbuild";
import { compress } from "lzma1";
import { binaries, root } from "./run.js";
import { hasBrowserBinary, isFullOnly, isQuick, jsBinaries } from "./settings.js";

const walker = readFileSync(join(root, "js/wasm/packing/streams.ts"), "utf8");
const { code } = await transform(walker, { loader: "ts" });
const { STREAM_COUNT, walk } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

function forNode(binary) {
  const params = { [constants.BROTLI_PARAM_QUALITY]: isQuick ? 1 : 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
  const base64 = brotliCompressSync(binary, { params }).toString("base64");
  return `import { Buffer } from "node:buffer";
import { brotliDecompressSync } from "node:zlib";
export default () => brotliDecompressSync(Buffer.from("${base64}", "base64"), { chunkSize: ${binary.length + 1} });\n`;
}

function forBrowsers(binary) {
  const streams = Array.from({ length: STREAM_COUNT }, () => []);
  let at = 0;
  walk(binary.length, (stream) => {
    streams[stream].push(binary[at]);
    return binary[at++];
  });
  const starts = streams.map((_, index) => streams.slice(0, index).reduce((sum, { length }) => sum + length, 0));
  const sorted = Buffer.concat(streams.map((bytes) => Buffer.from(bytes)));
  const base64 = Buffer.from(compress(sorted, isQuick ? 1 : 9)).toString("base64");
  return `import { unpack } from "./unpack.js";
export default () => unpack("${base64}", ${JSON.stringify(starts)}, ${binary.length});\n`;
}

/** Edge runtimes compile the file themselves, and refuse to compile bytes. */
const forEdge = (specifier) => `import module from "${specifier}";\nexport default () => module;\n`;

/** Caches a packed binary on disk, since compressing takes longer than all the rest of the JavaScript build. */
function remembered(name, pack, binary) {
  const key = createHash("sha256").update(binary).update(`${pack}${walker}${isQuick}`).digest("hex");
  const path = join(binaries, `${name}.${pack.name}.json`);
  const known = existsSync(path) && JSON.parse(readFileSync(path, "utf8"));
  if (known?.key === key) return known.text;
  const text = pack(binary);
  writeFileSync(path, JSON.stringify({ key, text }));
  return text;
}

const binaryNamed = (name) => readFileSync(join(binaries, `${name}_bg.wasm`));

/** Writes the packed binaries into `folder`. Returns the unpacker's source files, for the licence notices. */
export async function packBinaries(folder) {
  mkdirSync(folder, { recursive: true });
  for (const name of jsBinaries) {
    const binary = binaryNamed(name);
    const smallest = name === "full" && hasBrowserBinary ? binaryNamed("browser/full") : binary;
    const files = {
      wasm: binary,
      "workerd.js": forEdge(`./${name}.wasm`),
      "edge-light.js": forEdge(`./${name}.wasm?module`),
      "node.js": remembered(name, forNode, binary),
      "browser.js": remembered(name, forBrowsers, smallest),
    };
    for (const [ending, content] of Object.entries(files)) writeFileSync(join(folder, `${name}.${ending}`), content);
  }
  if (!isFullOnly) cpSync(join(binaries, "component.wasm"), join(folder, "component.wasm"));

  const lzma1 = {
    name: "lzma1",
    setup: (plugin) =>
      plugin.onResolve({ filter: /^#lzma1\// }, ({ path }) => ({
        path: join(root, "node_modules/lzma1/lib", path.slice("#lzma1/".length)),
      })),
  };
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ["js/wasm/packing/lzma.ts"],
    outfile: join(folder, "unpack.js"),
    bundle: true,
    format: "esm",
    target: "es2022",
    plugins: [lzma1],
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

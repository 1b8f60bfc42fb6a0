// npm run fuzz [-- --minutes N] [parser fit rescue stream wire]. It needs a C++ compiler, and installs cargo-fuzz.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { repairCases, rescueCases } from "../tests/js/cases.js";
import { bodyOf } from "../tests/js/proxy/model.js";
import { cacheRoot, root, run } from "./run.js";
import { install } from "./toolchain.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: "string", default: "10" } },
});

const withSchemas = repairCases.map(({ schema = true, input }) => `${JSON.stringify(schema)}\0${input}`);

const reply = { text: "Snow 雪", reasoning: "Hm", calls: [["note", { text: "é" }, "a"]] };
const tool = { name: "note", input_schema: {}, type: "function", parameters: {} };
const blocks = [
  { type: "tool_use", id: "a", name: "note", input: {} },
  { type: "tool_result", tool_use_id: "a", content: [{ type: "text", text: "Done" }] },
  { type: "image", source: { type: "base64", media_type: "image/png", data: "AA" } },
];
const items = [
  { role: "user", content: [{ type: "input_text", text: "Go" }] },
  { type: "function_call", call_id: "a", name: "note", arguments: "{}" },
  { type: "function_call_output", call_id: "a", output: "Done" },
];

const SEEDS = {
  parser: repairCases.map(({ input }) => input),
  fit: withSchemas,
  rescue: rescueCases.flatMap(({ text, tools, calls }) => {
    const { name, parameters = true } = tools.find((it) => it.name === calls[0]?.name) ?? tools[0] ?? {};
    return name ? [`${name}\0${JSON.stringify(parameters)}\0${text}`] : [];
  }),
  stream: withSchemas,
  wire: [
    ...["/chat/completions", "/messages", "/api/chat"].flatMap((path) =>
      [false, true].map((isStreamed) => bodyOf(reply, path, isStreamed).join("")),
    ),
    JSON.stringify({ system: "Be", tools: [tool], messages: blocks.map((it) => ({ role: "user", content: [it] })) }),
    JSON.stringify({ instructions: "Be", tools: [tool], input: items, text: { format: { type: "json_object" } } }),
  ],
};

const fuzzer = join(cacheRoot, "bin/cargo-fuzz");
if (!existsSync(fuzzer)) install(["cargo-fuzz", "--root", cacheRoot]);

for (const target of positionals.length > 0 ? positionals : Object.keys(SEEDS)) {
  if (!Object.hasOwn(SEEDS, target)) throw new Error(`The targets are ${Object.keys(SEEDS).join(", ")}`);
  const corpus = join(root, "fuzz/corpus", target);
  mkdirSync(corpus, { recursive: true });
  for (const [index, seed] of SEEDS[target].entries()) writeFileSync(join(corpus, `seed-${index}`), seed);
  // The crate has no unsafe code, so it needs no sanitizer, and can then be fuzzed on stable Rust.
  const build = ["--sanitizer=none", "--codegen-units=16"];
  const limits = [`-max_total_time=${values.minutes * 60}`, "-max_len=4096", "-timeout=10", "-rss_limit_mb=1024"];
  run(fuzzer, ["fuzz", "run", ...build, target, "--", ...limits]);
}

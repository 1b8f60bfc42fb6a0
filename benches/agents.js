// npm run test:live -- --granite benches/agents.js. The result in docs/evaluation.md, with its rows in target/.
import { spawnSync } from "node:child_process";

const { LLMEND_OLLAMA_URL, LLMEND_OLLAMA_MODEL } = process.env;
const BACKEND = ["--backend", "ollama", "--backend-url", LLMEND_OLLAMA_URL, "--model", LLMEND_OLLAMA_MODEL];
const BATCHES = {
  baseline: "--scenario og18 --runs 3 --ablation reforged no_steering plain_loop",
  advanced: "--scenario advanced_reasoning --runs 1 --ablation reforged plain_loop",
};

function evaluate(...args) {
  const { status } = spawnSync(process.execPath, ["pkg/cli.js", "eval", ...args], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

for (const [name, flags] of Object.entries(BATCHES)) {
  const stem = `target/${LLMEND_OLLAMA_MODEL}-${name}`;
  const files = ["--out", `${stem}.jsonl`, "--transcripts", `${stem}-transcripts.jsonl`];
  evaluate("run", ...BACKEND, ...`${flags} --temperature 0.3 --max-tokens 200`.split(" "), ...files);
  evaluate("report", `${stem}.jsonl`);
}

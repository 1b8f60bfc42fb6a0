import assert from "node:assert/strict";
import { test } from "node:test";
import { follow } from "./follow.js";

const block = (lang, code) => `\n\n\`\`\`${lang}\n${code}\n\`\`\`\n\n`;
const program = (code) => `Save this as \`a.mjs\`:${block("js", code)}`;
const RUN = block("sh", "node a.mjs");

for (const [name, markdown, error] of [
  ["prints something else", program("console.log(1 + 1)") + RUN + block("text", "3"), /strictly equal/],
  ["prints more", program('console.log("a\\nb")') + RUN + block("text", "a…"), /strictly equal/],
  ["warns", program('console.error("Oh")') + RUN + block("text", ""), /strictly equal/],
  ["fails", program("process.exit(2)") + RUN, /exited with status 2/],
  ["does not fail as it says", `${program("")}It exits with status 1:${RUN}`, /exited with status 0/],
  ["imports what it does not install", block("sh", "npm install zod") + program('import "openai"') + RUN, /'openai'/],
  ["quotes a line that its program lacks", program("let a;") + block("js", "let b;"), /not a file/],
  ["starts a server that ends", `${program("")}Leave it running:${RUN}${block("text", "Ready")}`, /ended with/],
]) {
  test(`a guide that ${name} is caught`, (t) => assert.rejects(follow(t, markdown), error));
}

test("the folder and variables last from one block to the next, with the test's own port", async (t) => {
  const markdown = [
    block("sh", "mkdir app && cd app\nexport PORT=3000"),
    program("console.log(process.env.PORT, process.cwd())"),
    `<!-- not run: it would fail -->${block("sh", "false")}`,
    RUN,
    block("text", "3000 …/app"),
  ];
  const { jobs } = await follow(t, markdown.join(""), { replace: { 3000: 43000 } });
  assert.match(jobs[1].printed, /^43000 /);
});

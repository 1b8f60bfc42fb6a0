// Real models, recorded by the command and replayed.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { startCommand } from "../js/node/support.js";
import { parseLines, replay, workspaceIn } from "../js/proxy/record-support.js";
import { sdks, WAYS } from "../js/proxy/support.js";
import { GET_WEATHER, SERVERS } from "./support.js";

/** A small model that has seen itself write a call in a fence does so again, and no server parses that. */
const messages = ["Oslo", "Lima"].flatMap((city) => [
  { role: "user", content: `What is the weather in ${city}?` },
  { role: "assistant", content: `\`\`\`python\nget_weather(city="${city}")\n\`\`\`` },
]);
messages.push({ role: "user", content: "What is the weather in Paris?" });

for (const { name, options } of SERVERS) {
  test(`a rescue and a failure on ${name} replay, and the failure has a link`, async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "llmend-record-"));
    t.after(() => rmSync(folder, { recursive: true }));
    const path = join(folder, "record.jsonl");
    const flags = ["--backend-url", options.baseUrl, "--max-retries", 1, "--record", path];
    const { url, child } = await startCommand(t, flags);
    const request = { model: options.model ?? "any", messages, tools: [GET_WEATHER], temperature: 0 };
    for (const { ask } of WAYS) {
      await ask(sdks(url), { ...request, max_tokens: 32 });
      // No call fits in so few tokens.
      await assert.rejects(ask(sdks(url), { ...request, max_tokens: 8, choice: "required" }), /retries are spent/);
    }
    child.kill();
    await once(child, "exit");

    const { status, stdout } = replay([path, "--json"]);
    assert.equal(status, 0, stdout);
    const verdicts = parseLines(stdout);
    assert.deepEqual(
      verdicts.map(({ verdict, result }) => [verdict, result.outcome]),
      WAYS.flatMap(() => [
        ["same", "mended"],
        ["same", "exhausted"],
      ]),
    );
    assert.equal(verdicts[0].result.notes[0].kind, "rescued");
    assert.deepEqual(JSON.parse(verdicts[0].result.calls[0].arguments), { city: "Paris" });
    const { tools } = workspaceIn(replay([path, "--link", "2"]).stdout);
    assert.match(tools.text, /get_/);
    assert.equal(tools.finishReason, "length");
  });
}

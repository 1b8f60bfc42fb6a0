import assert from "node:assert/strict";
import { hermesProtocol } from "@ai-sdk-tool/parser";
import { rescueToolCalls } from "llmend";
import { inTurn, printGrowth, printTable, ratio, sideBySide } from "./measure.js";
import { list, records, run, SCHEMA } from "./workloads.js";

const parameters = { type: "object", properties: { records: SCHEMA }, required: ["records"] };
const tools = [{ name: "save", parameters }];

const hermes = (args) => `Saving them.\n<tool_call>\n{"name": "save", "arguments": ${args}}\n</tool_call>`;

export async function rescue() {
  const clean = `{"records": ${list(records(1e3))}}`;
  const texts = {
    "Hermes, clean": hermes(clean),
    "Hermes, a quoted number in each record": hermes(clean.replace(/"id":(\d+)/g, '"id":"$1"')),
  };
  const protocol = hermesProtocol();
  const theirTools = [{ type: "function", name: "save", inputSchema: parameters }];
  const rows = await inTurn(Object.entries(texts), async ([name, text]) => {
    const ours = () => rescueToolCalls(text, tools).calls[0].args;
    const theirs = () => JSON.parse(protocol.parseGeneratedText({ text, tools: theirTools }).at(-1).input);
    assert.deepEqual(ours(), JSON.parse(clean));
    assert.equal(theirs().records.length, ours().records.length);
    // V8 takes some thousands of calls to compile all of the WebAssembly that a rescue runs.
    for (let call = 0; call < 10_000; call += 1) ours();
    const time = await sideBySide({ parse: () => JSON.parse(clean), ours, theirs });
    return {
      Call: name,
      llmend: ratio(time.ours / time.parse),
      "@ai-sdk-tool/parser": ratio(time.theirs / time.parse),
    };
  });
  printTable("Rescuing a call with 1 KB of records, as a multiple of JSON.parse of them", rows);

  const runs = {
    "`{`": run("{"),
    '`{"`': run('{"'),
    Letters: run("a"),
    "Letters after `[TOOL_CALLS]`": run("a", "[TOOL_CALLS]"),
    "`<tool_call>`": run("<tool_call>"),
    "`<function=save>`": run("<function=save>"),
    "`[TOOL_CALLS]`": run("[TOOL_CALLS]"),
    "`<think>`": run("<think>"),
    "Open parameters": run("<parameter=a>", "<function=save>"),
    "Closed parameters": run("<parameter=a>1</parameter>", "<function=save>", "</function>"),
    "Calls with no brackets": run("save(records=[]), "),
    "Calls in sentences": run("So save(records=x). "),
    "Calls and comments": run("save(records=[]) #"),
    "Declined calls": run("I won't run [save(records=[])]. "),
    "Calls and questions": run("[save(records=[])]\nRight?\n"),
    "Names above open JSON": run('save\n{"x":\n', "Hi.\n"),
    "Python fences": run("```python\nsave(records=[])\nx = 1\n```\n"),
    "Unknown tags": run('<acme:do tool="save">'),
    "Elements round calls": run("<p>[save(records=[])]\n"),
    "A batch with no values": run("<save/>\n"),
    Calls: run(hermes('{"records": []}')),
  };
  await printGrowth(
    "rescue",
    Object.entries(runs).map(([name, write]) => [name, write, (text) => rescueToolCalls(text, tools)]),
  );
}

// `llmend replay`: what it prints, the files that it takes, and its links.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { linesOf, parseLines, recorded, replay, replayed, workspaceIn } from "./record-support.js";
import { asFunction, tagged, WAYS, WEATHER } from "./support.js";

const tools = [asFunction(WEATHER)];
const WRONG = tagged("get_wether_now", { city: "Oslo" });
const SLOPPY = "<tool_call>{name: 'get_weather', arguments: {city: 'Oslo'}}</tool_call>";

async function recordOf(replies, request = { tools }, options = {}) {
  const proxy = recorded(replies, options);
  await (await proxy.chat(request)).text();
  return (await proxy.records(1))[0];
}

const mended = await recordOf([WRONG, SLOPPY], { tools }, { backend: "llamaserver" });
const line = linesOf([mended]);

test("a stored record of version 1, from a real llama-server and a real Ollama, replays", () => {
  const records = parseLines(readFileSync(new URL("../../stored/record-1.jsonl", import.meta.url), "utf8"));
  const rescue = ["same", "mended", [{ name: "get_weather", arguments: '{"city":"Paris"}' }]];
  const failure = ["same", "exhausted", []];
  const verdicts = replayed(records).map(({ verdict, result }) => [verdict, result.outcome, result.calls]);
  assert.deepEqual(verdicts, [rescue, failure, failure, rescue]);
});

test("it shows the calls, and what was retried, rescued and repaired", () => {
  const { status, stdout, stderr } = replay(["-"], line);
  assert.deepEqual([status, stderr], [0, "1 request: 1 the same, 0 different, 0 skipped\n"]);
  const rows = stdout.split("\n");
  assert.equal(rows[0], `line 1: same (mended, chat, id ${mended.id})`);
  assert.match(rows[1], /^ {2}retried {3}unknown-tool: .*get_wether_now/);
  assert.match(rows[2], /^ {2}rescued {3}get_weather \(hermes\)/);
  assert.match(rows[3], /^ {2}repaired {2}get_weather \(single-quote\+unquoted-key\)/);
  assert.match(rows[4], /^ {2}call {6}get_weather \{"city": ?"Oslo"\}$/);
});

test("it exits 1 if the outcome, the status, the calls, the text or the finish reason differ, and shows how", () => {
  const changes = [
    [{ outcome: "passed" }, /recorded {2}outcome: passed\n {2}replayed {2}outcome: mended/],
    [{ status: 422 }, /recorded {2}status: 422\n {2}replayed {2}status: 200/],
    [{ calls: [] }, /recorded {2}calls: \(none\)\n {2}replayed {2}calls: get_weather/],
    [{ calls: [{ name: "get_weather", arguments: '{"city":"Os lo"}' }] }, /recorded {2}calls: .*Os lo/],
    [{ finishReason: "length" }, /recorded {2}finishReason: length\n {2}replayed {2}finishReason: tool_calls/],
    [{ text: "Hi" }, /recorded {2}text: Hi\n {2}replayed {2}text: \(none\)/],
  ];
  for (const [change, shown] of changes) {
    const { status, stdout, stderr } = replay(
      ["-"],
      linesOf([{ ...mended, result: { ...mended.result, ...change } }]) + line,
    );
    assert.deepEqual([status, stderr], [1, "2 requests: 1 the same, 1 different, 0 skipped\n"]);
    assert.match(stdout, shown);
  }
});

test("the finish reason is recorded, and blanks between the parts of arguments make no difference", () => {
  assert.equal(mended.result.finishReason, "tool_calls");
  const calls = [{ name: "get_weather", arguments: '{\n  "city" : "Oslo"\n}' }];
  assert.equal(replayed([{ ...mended, result: { ...mended.result, calls } }])[0].verdict, "same");
});

test("a release may make other probes and retries than the one that recorded", () => {
  const [probe, first, second] = mended.replies;
  assert.equal(probe.route, "/props");
  const [fewer, more, short, lucky] = replayed(
    [
      [first, second],
      [{ ...probe, route: "/gone" }, probe, probe, first, second],
      [probe, first],
      [probe, second, first],
    ].map((replies) => ({ ...mended, replies, known: { window: "of another form", fromAnotherRelease: [1] } })),
  );
  assert.deepEqual(
    [fewer, more, short, lucky].map(({ verdict }) => verdict),
    ["same", "same", "differs", "same"],
  );
  assert.match(short.reason, /asked on \/v1\/chat\/completions, for which the record has no further reply/);
});

test("a request that was ended from outside is skipped, and is no difference", () => {
  const ended = (code) => ({
    ...mended,
    result: { ...mended.result, outcome: "failed", error: { code, message: "" } },
  });
  const skipped = linesOf([ended("shutting_down"), ended("client_stalled")]);
  const { status, stderr } = replay(["-"], skipped + line);
  assert.deepEqual([status, stderr], [0, "3 requests: 1 the same, 0 different, 2 skipped\n"]);
  assert.equal(replay(["-"], skipped).status, 2);
});

test("a model's text cannot control the terminal", async () => {
  const input = linesOf([await recordOf(["\u001b[2J\u009b1m\u202eHi\nline 9: same"])]);
  for (const flags of [[], ["--json"]]) {
    const { stdout } = replay(["-", ...flags], input);
    assert.ok(stdout.includes("\\u001b[2J\\u009b1m\\u202eHi\\nline 9"), stdout);
  }
});

test("a torn line is skipped with a warning, and a BOM, CRLF and blank lines change nothing", () => {
  const halfACharacter = Buffer.from('{"record":1,"id":"雪').subarray(0, -1);
  for (const torn of [line.slice(0, 200), '{"rec', halfACharacter, "\0", `${line.slice(0, 80)}\0\0\0`]) {
    for (const after of ["", `\n${line}`]) {
      const { status, stderr } = replay(["-"], Buffer.concat([line, torn, after].map((it) => Buffer.from(it))));
      assert.equal(status, 0);
      assert.match(
        stderr,
        new RegExp(`^warning: <stdin>, line 2: it is cut short, and skipped\n${after ? 3 : 2} requests.* 1 skipped`),
      );
    }
  }
  assert.equal(replay(["-"], `\ufeff${line.trim()} \r\n\r\n`).stdout, replay(["-"], line).stdout);
});

test("a line may be torn at any place", () => {
  const whole = JSON.stringify({ record: 1, all: [-1.5e-7, true, false, null, 'a "b"\u0001\\', {}] });
  const starts = Array.from(whole.slice(1), (_, index) => `${whole.slice(0, index + 1)}\n`);
  assert.match(
    replay(["-"], line + starts.join("")).stderr,
    new RegExp(`1 the same, 0 different, ${starts.length} skipped`),
  );
});

test("what is no record exits 2, and says why", () => {
  const changed = (change) => linesOf([{ ...mended, ...change }]);
  const cases = [
    [["-"], "", /<stdin> holds no request/],
    [["-"], line.slice(0, 99), /holds no request that can be compared/],
    [["-"], line + line.replace('}"}]', '}"]'), /line 2: it is not JSON/],
    [["-"], line + line.replace('}"}]', "}}]"), /line 2: it is not JSON/],
    [["-"], "hello\n", /line 1: it is not JSON/],
    [["-"], line.trim().repeat(2), /line 1: it is not JSON/],
    [["-"], line + line.replace(/}\n/, ",}"), /line 2: it is not JSON/],
    [["-"], '{"format":1}\n', /line 1: it was not written by llmend proxy --record/],
    [["-"], line + changed({ record: 2 }), /line 2: its version is 2, which needs a newer llmend/],
    [["-"], changed({ replies: [{}] }), /line 1: "replies" must be a list/],
    [["-"], changed({ result: { ...mended.result, text: 1 } }), /line 1: "result.text" must be a string/],
    [["-"], changed({ options: { ...mended.options, colour: 1 } }), /line 1: `colour` is not an option/],
    [["no-such-file"], "", /cannot read no-such-file: no such file/],
    [[], "", /missing required argument/],
    [["-", "--reply", "2"], line, /need --link/],
    [["-", "--link", "2"], line, /no request with the line or id 2/],
    [["-", "--link", "1", "--reply", "3"], line, /replied 2 times, so there is no reply 3/],
  ];
  for (const [args, input, message] of cases) {
    const { status, stderr } = replay(args, input);
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
});

const linked = (record, ...flags) =>
  workspaceIn(replay(["-", "--link", record.id, ...flags], linesOf([record])).stdout);

test("a link holds the first reply, or the one that is named", () => {
  assert.match(replay(["-", "--link", "1"], line).stdout, /^http:\/\/127\.0\.0\.1:8090\/#v1\.[\w-]+\n$/);
  const hosted = replay(["-", "--link", "1", "--playground-url", "https://example.com/play/"], line);
  assert.match(hosted.stdout, /^https:\/\/example\.com\/play\/#v1\./);
  assert.deepEqual([linked(mended).tools.text, linked(mended, "--reply", "2").tools.text], [WRONG, SLOPPY]);
});

test("a link has the request's tools and the reply's finish reason, in each protocol", async () => {
  for (const [index, { ask }] of WAYS.entries()) {
    const text = '<think>Hm.</think><tool_call>{"name": "get_weather", "arguments": {"city": "Os';
    const proxy = recorded([{ text, finish: "length" }, SLOPPY], {
      backend: ["anthropic", "ollama", "vllm"][index % 3],
    });
    await ask(proxy, { tools: [WEATHER] });
    const { view, tools: shown } = linked((await proxy.records(1))[0]);
    assert.deepEqual([view, shown.text, shown.finishReason], ["tools", text, "length"]);
    assert.deepEqual(JSON.parse(shown.tools), tools);
  }
});

test("a link shows a native call, a call that the server refused, and JSON with its schema", async () => {
  const native = await recordOf([{ text: "Now:", calls: [["get_weather", '{"town": 1.50']] }, SLOPPY]);
  assert.equal(
    linked(native).tools.text,
    'Now:\n<tool_call>\n{"name": "get_weather", "arguments": {"town": 1.50}\n</tool_call>',
  );

  const refusal = () =>
    Response.json({ error: { message: `Failed to parse input at pos 0: ${WRONG}` } }, { status: 500 });
  assert.equal(linked(await recordOf([refusal, SLOPPY], { tools }, { backend: "llamaserver" })).tools.text, WRONG);

  const response_format = { type: "json_schema", json_schema: { name: "it", schema: WEATHER.parameters } };
  const { view, repair } = linked(await recordOf([{ text: '{"city": "Os', finish: "length" }], { response_format }));
  assert.deepEqual([view, repair.text, repair.finishReason], ["repair", '{"city": "Os', "length"]);
  assert.deepEqual(JSON.parse(repair.schema), WEATHER.parameters);
});

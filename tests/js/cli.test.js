import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("../..", import.meta.url));
const cli = join(root, "pkg/cli.js");
const reply = join(root, "examples/repair/reply.txt");
const orderSchema = join(root, "examples/repair/schema.json");
const cwd = mkdtempSync(join(tmpdir(), "llmend-cli-"));
after(() => rmSync(cwd, { recursive: true }));

// The test runner sets FORCE_COLOR when it runs on a terminal.
const { FORCE_COLOR, NO_COLOR, ...env } = process.env;
const ESC = "\u001b";

function run(args, input = "", extraEnv = {}) {
  const options = { cwd, input, env: { ...env, ...extraEnv }, encoding: "utf8", maxBuffer: 2 ** 28 };
  const { status, stdout, stderr } = spawnSync(process.execPath, [cli, ...args], options);
  return { status, stdout, stderr };
}

function start(args) {
  const child = spawn(process.execPath, [cli, ...args], { cwd, env });
  // The command may stop reading before the test stops writing.
  child.stdin.on("error", () => {});
  return { child, stderr: text(child.stderr), status: once(child, "close").then(([status]) => status) };
}

function file(name, content) {
  writeFileSync(join(cwd, name), content);
  return name;
}

const lines = (...rows) => `${rows.join("\n")}\n`;
const explained = (input, ...args) => run(["repair", "--explain", ...args], input).stderr;
const jsonRows = (stdout) => stdout.trimEnd().split("\n").map(JSON.parse);
const person = file(
  "person.json",
  '{"type":"object","properties":{"name":{"type":"string"},"age":{"type":"integer"}},"required":["name","age"]}',
);

describe("repair", () => {
  test("repairs the example, and keeps its digits", () => {
    const { status, stdout, stderr } = run(["repair", reply, "--schema", orderSchema]);
    assert.deepEqual([status, stderr], [0, ""]);
    assert.match(stdout, /"orderId": 9007199254740993,/);
    assert.match(stdout, /"price": 4\.50/);
    const { orderId, ...rest } = JSON.parse(stdout);
    const items = [
      { name: "Green tea", quantity: 2, price: 4.5 },
      { name: "Teapot", quantity: 1, price: 32 },
    ];
    assert.deepEqual(rest, { customer: "Zoë Müller", status: "shipped", items, gift: true });
  });

  test("reads standard input without a file, or with -", () => {
    for (const args of [["repair"], ["repair", "-"]]) {
      assert.deepEqual(run(args, "Sure! {a: 1,}\n"), { status: 0, stdout: '{"a": 1}\n', stderr: "" });
    }
  });

  test("warns on standard error of a loss that a flag accepts", () => {
    const { status, stdout, stderr } = run(["repair", "--truncation", "recover"], '{"a": "cut');
    assert.deepEqual([status, stdout], [0, '{"a": "cut"}\n']);
    assert.match(stderr, /^warning: the output is cut off.*Closed a string/);
    assert.match(
      run(["repair", "--max-risk", "lossy"], '{"a":1,"a":2}').stderr,
      /^warning: the repair is lossy\. Removed the key "a"/,
    );
  });

  test("recovers a cut with --json, and sees none after --finish-reason stop", () => {
    const { data, truncated } = JSON.parse(run(["repair", "--json"], "[1, 2").stdout);
    assert.deepEqual([data, truncated], [[1, 2], true]);
    assert.deepEqual(run(["repair", "--finish-reason", "stop"], "[1, 2"), {
      status: 0,
      stdout: "[1, 2]\n",
      stderr: "",
    });
  });

  for (const [args, input, cause] of [
    [[], "", /^error: the output is empty\n$/],
    [[], '{"a": 1,\n  : : }', /^error: line 2, column 3: expected a key/],
    [["--strategies", "strip-fences, extract-json"], "[1,]", /column 3: this needs the strategy fix-json-syntax/],
    [["--strategies", ""], "[1,]", /needs the strategy fix-json-syntax/],
    [["--max-risk", "guess"], '{"a":1,"a":2}', /--max-risk is "guess"/],
    [[], '{"a": 12\n', /cut off.*pass --truncation recover\n$/],
    [["--truncation", "recover"], "[1, ...]", /lose data.*pass --max-risk lossy\. .*ellipsis/],
    [["--truncation", "refuse"], '{"a": "cut', /cut off/],
    [["--max-input-bytes", "3"], '"é"', /limit of 3 bytes, which --max-input-bytes raises/],
    [["--schema", person], '{"age": "old"}', /^(?=.*\n {2}name: is required)(?=.*\n {2}age: )/s],
  ]) {
    test(`refuses ${JSON.stringify(input)} ${args.join(" ")}`, () => {
      const { status, stdout, stderr } = run(["repair", ...args], input);
      assert.deepEqual([status, stdout], [1, ""]);
      assert.match(stderr, cause);
    });
  }

  test("takes an input of exactly the limit", () => {
    assert.equal(run(["repair", "--max-input-bytes", "4"], '"é"').stdout, '"é"\n');
  });

  test("refuses an input past the limit before it ends", async () => {
    const { child, status, stderr } = start(["repair", "--max-input-bytes", "10"]);
    child.stdin.write("[1, 2, 3, 4, 5, 6");
    assert.equal(await status, 1);
    assert.match(await stderr, /limit of 10 bytes/);
  });

  test("keeps a lone surrogate as an escape", () => {
    const schema = file("list.json", '{"type":"array"}');
    assert.deepEqual(JSON.parse(run(["repair"], "['\\ud83d',]").stdout), ["\ud83d"]);
    assert.deepEqual(JSON.parse(run(["repair", "--schema", schema], '"[\\"\\ud83d\\"]"').stdout), ["\ud83d"]);
  });

  test("keeps the digits of a schema", () => {
    const schema = file("id.json", '{"const": 9007199254740993}');
    assert.equal(run(["repair", "--schema", schema], "9007199254740993").status, 0);
    assert.equal(run(["repair", "--schema", schema], "9007199254740992").status, 1);
  });

  test("gives the same result for files with a BOM, CRLF and blank lines", () => {
    const saved = (content) => `\ufeff\r\n${content.replaceAll("\n", "\r\n")}\r\n\r\n`;
    const input = file("saved.txt", saved(readFileSync(reply, "utf8")));
    const schema = file("saved.json", saved(readFileSync(orderSchema, "utf8")));
    assert.deepEqual(run(["repair", input, "--schema", schema]), run(["repair", reply, "--schema", orderSchema]));
    assert.deepEqual(run(["repair"], saved('{"a": "x\ny"}')), { status: 0, stdout: '{"a": "x\\ny"}\n', stderr: "" });
  });

  test("writes a large output whole", () => {
    const json = JSON.stringify(Array.from({ length: 300_000 }, (_, index) => index));
    assert.ok(run(["repair"], `Here: ${json}`).stdout === `${json}\n`);
  });

  for (const args of [[], ["--json"], ["--lines"]]) {
    test(`ends quietly when the reader leaves ${args}`, async () => {
      const { child, status, stderr } = start(["repair", ...args]);
      child.stdout.destroy();
      child.stdin.end("[1,]\n");
      assert.deepEqual([await status, await stderr], [0, ""]);
    });
  }
});

describe("wrong usage", () => {
  const schema = (name, content) => ["repair", "--schema", file(name, content)];
  for (const [args, cause] of [
    [[], /Usage: llmend/],
    [["mend"], /unknown command 'mend'/],
    [["repair", "--shema", "x"], /Did you mean --schema/],
    [["repair", "a", "b"], /too many arguments/],
    [["repair", "--max-risk", "none"], /safe, guess, lossy/],
    [["repair", "--strategies", "fix"], /"fix" is not one of strip-fences/],
    [["repair", "--max-input-bytes", "1MB"], /whole number/],
    [["repair", "missing.txt"], /^error: cannot read missing.txt: no such file or directory\n$/],
    [["repair", "--lines", "."], /^error: cannot read \.: it is a directory\n$/],
    [["analyze", "."], /^error: cannot read \.: it is a directory\n$/],
    [["repair", file("latin1.txt", Buffer.from('"é"', "latin1"))], /latin1.txt: it is not valid UTF-8/],
    [["repair", "--schema", "-"], /cannot both come from standard input/],
    [["repair", "--schema", "missing.json"], /cannot read missing.json/],
    [schema("empty.json", "\n"), /empty.json as a schema: it is empty/],
    [
      schema("comma.json", '{\n"type": "object",}'),
      /comma.json as a schema: it is not valid JSON at line 2, column 17 \(trailing comma\)/,
    ],
    [schema("twice.json", '{"a":1,"a":2,\n"b":1,}'), /line 2, column 6 \(trailing comma\)/],
    [schema("array.json", "[]"), /array.json as a schema: it is an array/],
    [schema("null.json", "null"), /null.json as a schema: it is null/],
    [[...schema("type.json", '{"type": "text"}'), "--lines"], /type.json as a schema: .*at type: "text"/],
    [schema("ref.json", '{"$ref": "#/nowhere"}'), /ref.json as a schema: .*is not in the schema/],
  ]) {
    test(`llmend ${args.join(" ")}`, () => {
      const { status, stdout, stderr } = run(args);
      assert.deepEqual([status, stdout], [2, ""]);
      assert.match(stderr, cause);
      assert.doesNotMatch(stderr, /^\s+at /m);
    });
  }
});

describe("--json", () => {
  test("prints the whole result, with data as JSON", () => {
    const { status, stdout } = run(["repair", "--json"], "[12345678901234567890, 1.10,]");
    assert.equal(status, 0);
    assert.ok(stdout.includes('"data": [12345678901234567890, 1.10],'));
    const { success, risk, editCount, edits, originalInput, steps } = JSON.parse(stdout);
    assert.deepEqual([success, risk, editCount], [true, "safe", 1]);
    assert.deepEqual([edits[0].kind, originalInput.slice(edits[0].start, edits[0].end)], ["trailing-comma", ","]);
    assert.equal(steps.at(-1).strategy, "fix-json-syntax");
  });

  test("prints a refusal too", () => {
    const { status, stdout } = run(["repair", "--json", "--schema", person], "{name: 'Ada'}");
    const { data, partialData, errors, fieldErrors } = JSON.parse(stdout);
    assert.deepEqual([status, data, partialData], [1, null, { name: "Ada" }]);
    assert.deepEqual([errors[0].reason, fieldErrors[0].path], ["schema-mismatch", "age"]);
    const tooLarge = run(["repair", "--json", "--max-input-bytes", "1"], "[1]");
    assert.deepEqual([tooLarge.status, JSON.parse(tooLarge.stdout).errors[0].reason], [1, "too-large"]);
  });
});

describe("--explain", () => {
  test("shows each edit under its line", () => {
    assert.deepEqual(run(["repair", "--explain", file("in.txt", '{\n  a: 1\n  "b": 2\n}')]), {
      status: 0,
      stdout: '{\n  "a": 1,\n  "b": 2\n}\n',
      stderr: lines(
        "in.txt:2:3: safe: Quoted a key. [fix-json-syntax]",
        " 2 |   a: 1",
        "   |   ^",
        '   = replaced with: "a"',
        "",
        "in.txt:2:7: safe: Inserted a missing comma. [fix-json-syntax]",
        " 2 |   a: 1",
        "   |       ^",
        "   = inserted: ,",
        "",
        "Repaired with 2 edits. Risk: safe.",
      ),
    });
  });

  test("lines carets up under tabs, wide characters and accents", () => {
    const [heading, source, carets] = explained("\t[\"日本😀e\u0301\", '語']").split("\n");
    assert.match(heading, /^<stdin>:1:12: /);
    assert.equal(source, " 1 |     [\"日本😀e\u0301\", '語']");
    assert.equal(carets, `   | ${" ".repeat(16)}^^^^`);
  });

  test("windows a long line, and cuts the middle out of a long span", () => {
    const filler = "1,".repeat(5000);
    const [, source, carets] = explained(`[${filler}True,${filler}1]`).split("\n");
    assert.match(source, /^ 1 \| …[1,]+True[1,]+…$/);
    assert.ok(source.length <= 100);
    assert.equal(carets.indexOf("^^^^"), source.indexOf("True"));
    assert.match(explained(`['a${"x".repeat(5000)}z']`), /^ 1 \| \['ax+…x+z'\]$/m);
    assert.match(explained('{"a": 1} and so on…'), /^ 1 \| {"a": 1} and so on…$/m);
  });

  test("shows the first and last line of a long span", () => {
    const rows = explained("[1 /* one\ntwo\nthree\nfour */]").split("\n").slice(1, 6);
    assert.deepEqual(rows, [" 1 | [1 /* one", "   |    ^^^^^^", "   :", " 4 | four */]", "   | ^^^^^^^"]);
  });

  test("says when not every edit is listed", () => {
    assert.match(explained(`[${"True,".repeat(10_005)}1]`), /Only the first 10000 of 10005 edits are listed/);
  });

  test("shows the place of a refusal", () => {
    assert.match(
      explained('{"a": 1, : }'),
      /^<stdin>:1:10: error: expected a key.*\n 1 \| {"a": 1, : }\n {3}\| {10}\^\n$/,
    );
  });

  test("has colour only where it is asked for", () => {
    const hasColour = (extraEnv) => run(["repair", "--explain"], "[1,]", extraEnv).stderr.includes(ESC);
    assert.deepEqual([hasColour({}), hasColour({ FORCE_COLOR: "1" })], [false, true]);
  });
});

test("control characters from outside never reach a message", () => {
  const controls = `${ESC}[2J\u0007\u009b\u202e`;
  const strict = file("strict.json", '{"type":"object","additionalProperties":false}');
  const keyed = JSON.stringify({ [controls]: 1 });
  const reports = [
    explained(`{a: '${controls}'}`),
    explained(`{"a": 1, : ${controls}}`),
    explained(keyed, "--schema", strict),
    run(["repair", "--schema", strict, "--strategies", ""], keyed).stderr,
    run(["repair", "--lines"], `{"a": 1, : ${controls}}`).stderr,
    run(["repair", controls]).stderr,
    run(["repair", `--${controls}`]).stderr,
    run(["analyze"], `{"a": 1, : ${controls}}`).stdout,
    run(["analyze", "--json"], `{"a": 1, : ${controls}}`).stdout,
  ];
  for (const report of reports) {
    assert.match(report, /\\u009b/);
    assert.doesNotMatch(report.replaceAll("\n", ""), /[\p{Control}\u202e]/u);
  }
});

describe("UTF-16 with a byte order mark", () => {
  const littleEndian = (content) => Buffer.from(`\ufeff${content}`, "utf16le");
  for (const [name, encode] of Object.entries({ LE: littleEndian, BE: (content) => littleEndian(content).swap16() })) {
    test(`${name}: a reply, a schema and tools`, () => {
      const schema = file("utf16-schema.json", encode('{"properties": {"å": {"type": "number"}}}\r\n'));
      assert.equal(
        run(["repair", "--schema", schema], encode('{å: "1", b: "😀"}\r\n')).stdout,
        '{"å": 1, "b": "😀"}\n',
      );
      const [tools, call] = [file("utf16-tools.json", encode('["stop"]')), '{"name": "stop", "arguments": {}}'];
      assert.deepEqual(JSON.parse(run(["rescue", "--tools", tools], encode(call)).stdout), [
        { tool: "stop", args: {} },
      ]);
    });

    test(`${name}: lines, with characters that hold the byte of a line feed or straddle two chunks`, () => {
      const content = `["上ਅ${"😀".repeat(100)}"]\r\n`.repeat(1000);
      const { stdout } = run(["repair", "--lines", file("utf16.txt", encode(content))]);
      assert.ok(stdout === content.replaceAll("\r", ""));
    });
  }

  test("a mark that arrives a byte at a time", async () => {
    const { child } = start(["repair"]);
    const bytes = littleEndian("[1,]");
    child.stdin.write(bytes.subarray(0, 1));
    await once(child, "spawn");
    setTimeout(() => child.stdin.end(bytes.subarray(1)), 1000);
    assert.equal(await text(child.stdout), "[1]\n");
  });

  test("half a character is an error", () => {
    for (const bytes of [littleEndian('"\ud83d"'), littleEndian("[1]").subarray(0, -1)]) {
      const { status, stdout, stderr } = run(["repair"], bytes);
      assert.deepEqual([status, stdout], [2, ""]);
      assert.match(stderr, /is not valid UTF-16/);
    }
  });

  test("eval adds no rows to such a file", () => {
    const { status, stderr } = run(["eval", "run", "--simulate", "--out", file("utf16.jsonl", littleEndian("\r\n"))]);
    assert.deepEqual([status, readFileSync(join(cwd, "utf16.jsonl")).length], [2, 6]);
    assert.match(stderr, /it is in UTF-16/);
  });
});

describe("--lines --field", () => {
  const log = (input, ...args) => run(["repair", "--lines", "--field", "reply", ...args], input);
  const NO_JSON = '{"reason":"no-json","message":"the output has no JSON, only text"}';

  test("replaces the field, and keeps every other byte", () => {
    const row = (value) =>
      ` { "id": 12345678901234567890, "2": 1.50, "__proto__": {"reply": "\\u00e9}"}, "reply" : ${value} , "1": [[], {}] }`;
    const { status, stdout, stderr } = log(row(JSON.stringify("```json\n{a: 9007199254740993,\n b: 1}\n```")));
    assert.deepEqual([status, stdout], [0, lines(row('{"a": 9007199254740993, "b": 1}'))]);
    assert.equal(stderr, "1 line: 0 valid, 1 repaired, 0 refused\n");
  });

  test("follows indexes, keys with dots, and the last of two equal keys", () => {
    const rows = [
      ["choices.1.message.content", '{"choices": [0, {"message": {"content": @}}]}'],
      ["span.gen_ai.completion", '{"span": {"gen_ai": {}, "gen_ai.completion": @}}'],
      ["1.text", '["a", {"text": @}]'],
      ["a", '{"a": "x", "\\u0061": @}'],
      ["__proto__", '{"__proto__": @}'],
    ];
    for (const [path, row] of rows) {
      assert.equal(
        run(["repair", "--lines", "--field", path], row.replace("@", '"[1,]"')).stdout,
        lines(row.replace("@", "[1]")),
      );
    }
  });

  test("fits a field that holds an object already", () => {
    const { stdout } = log('{"reply": {"Name": "Ada", "age": "36"}}', "--schema", person);
    assert.equal(stdout, lines('{"reply": {"name": "Ada", "age": 36}}'));
  });

  const mixed = Buffer.from(
    lines(
      '{"reply": "{a: 1}"}',
      '{"reply": "no", "n": 1}',
      "",
      '{"reply": "cut',
      "{}",
      '{"reply": null}',
      "7",
      '"\xff"',
      '{"reply": "nor"}',
    ),
    "latin1",
  );

  test("keeps each row that fails, with its reason", () => {
    const { status, stdout, stderr } = log(mixed);
    const rows = jsonRows(stdout);
    assert.equal(status, 1);
    assert.equal(stdout.split("\n")[1], `{"reply": "no", "n": 1,"llmend":${NO_JSON}}`);
    assert.deepEqual(
      rows.map(({ llmend }) => llmend?.reason),
      [undefined, "no-json", "invalid-row", "no-field", "empty", "no-field", "invalid-utf8", "no-json"],
    );
    assert.deepEqual(
      [rows[2].llmend.text, rows[5].llmend.text, atob(rows[6].llmend.base64)],
      ['{"reply": "cut', "7", '"\xff"'],
    );
    assert.match(stderr, /^line 4: the row is not valid JSON\nline 5: the row has no field reply$/m);
    assert.match(
      stderr,
      /\n8 lines: 0 valid, 1 repaired, 7 refused \(2 no-json, 2 no-field, 1 invalid-row, 1 empty, 1 invalid-utf8\)\n$/,
    );
  });

  test("leaves its own output as it is", () => {
    const { stdout } = log(mixed);
    assert.equal(log(stdout).stdout, stdout);
  });

  test("drops its note from a row that a later run repairs", () => {
    const input = lines(log('{"reply": "[1"}').stdout.trim(), `{"llmend": ${NO_JSON} ,"reply": "[1"}`);
    assert.equal(log(input, "--truncation", "recover").stdout, lines('{"reply": [1]}', '{"reply": [1]}'));
  });

  test("never overwrites a key llmend of the user's", () => {
    const { stdout } = log(lines('{"llmend": "v1", "reply": "no"}', '{"llmend": "v1", "reply": "[1,]"}'));
    assert.equal(
      stdout,
      lines(`{"llmend": "v1", "reply": "no","_llmend":${NO_JSON}}`, '{"llmend": "v1", "reply": [1]}'),
    );
    assert.equal(log(stdout).stdout, stdout);
  });

  test("--max-input-bytes measures the field, and a row past it is kept", () => {
    const long = "x".repeat(100);
    const rows = jsonRows(
      log(lines(`{"prompt": "${long}", "reply": "[1]"}`, `{"reply": "${long}"}`), "--max-input-bytes", "50").stdout,
    );
    assert.deepEqual([rows[0].reply, rows[1].reply, rows[1].llmend.reason], [[1], long, "too-large"]);
  });

  test("takes each row's own finish reason", () => {
    const input = lines(...["stop", "length", null].map((why) => JSON.stringify({ reply: "[1, 2", why })));
    const rows = jsonRows(log(input, "--finish-reason-field", "why").stdout);
    assert.deepEqual(
      rows.map(({ reply, llmend }) => llmend?.reason ?? reply),
      [[1, 2], "truncated", "truncated"],
    );
  });

  test("--json prints each field's result, and --explain its edits", () => {
    const input = lines("", '{"reply": "[\\n1,]"}', "oops");
    const results = jsonRows(log(input, "--json").stdout).map(({ line, data, originalInput }) => [
      line,
      data ?? originalInput,
    ]);
    assert.deepEqual(results, [
      [2, [1]],
      [3, "oops"],
    ]);
    assert.match(log(input, "--explain").stderr, /^<stdin>:2:reply:2:2: safe: /);
  });

  test("reads past a member of any depth", () => {
    const row = (value) => `{"deep": ${"[".repeat(100_000)}${"]".repeat(100_000)}, "reply": ${value}}`;
    assert.ok(log(row('"[1,]"')).stdout === lines(row("[1]")));
  });

  test("needs --lines", () => {
    const { status, stderr } = run(["repair", "--field", "reply"], "{}");
    assert.deepEqual([status, /--field needs --lines/.test(stderr)], [2, true]);
  });
});

describe("--lines", () => {
  test("prints one row for each line that is not blank", () => {
    const input = '\ufeff{"a":1}\r\n\r\n  \r\nno data\r\n{b: 12345678901234567890}\r\n{"a": 1, : }\r\n["cut';
    const { status, stdout, stderr } = run(["repair", "--lines", "--truncation", "recover"], input);
    assert.deepEqual([status, stdout], [1, lines('{"a":1}', "null", '{"b": 12345678901234567890}', "null", '["cut"]')]);
    const messages = stderr.trimEnd().split("\n");
    assert.equal(messages.length, 4);
    assert.match(messages[0], /^line 4: the output has no JSON/);
    assert.match(messages[1], /^line 6: expected a key.* \(column 10\)$/);
    assert.match(messages[2], /^line 7: warning: the output is cut off/);
    assert.equal(messages[3], "5 lines: 1 valid, 2 repaired (1 lossy), 2 refused (1 no-json, 1 syntax)");
  });

  test("keeps data with line breaks on one row", () => {
    const input = lines(JSON.stringify('{\n  "name": "Ada",\n  "age": 36\n}'), '{"name":"Bo","age":1}');
    const { status, stdout } = run(["repair", "--lines", "--schema", person], input);
    assert.equal(status, 0);
    assert.deepEqual(jsonRows(stdout), [
      { name: "Ada", age: 36 },
      { name: "Bo", age: 1 },
    ]);
  });

  test("lets an over-long line or invalid UTF-8 fail alone", () => {
    const input = Buffer.from(lines("[1,]", `"${"x".repeat(300_000)}"`, "", '"\xff"', "[2]"), "latin1");
    const args = ["repair", "--lines", "--max-input-bytes", "100"];
    const { stdout, stderr } = run(args, input);
    assert.equal(stdout, lines("[1]", "null", "null", "[2]"));
    assert.match(stderr, /^line 2: .*limit of 100 bytes.*\nline 4: it is not valid UTF-8/);
    const results = jsonRows(run([...args, "--json"], input).stdout);
    assert.deepEqual(
      results.map(({ line, data, errors }) => [line, data ?? errors[0].reason]),
      [
        [1, [1]],
        [2, "too-large"],
        [4, "invalid-utf8"],
        [5, [2]],
      ],
    );
  });

  test("reads characters that straddle two chunks", () => {
    const content = `"${"日本語".repeat(100)}"\n`.repeat(1000);
    assert.ok(run(["repair", "--lines", file("wide.txt", content)]).stdout === content);
  });

  test("explains with the file's line numbers", () => {
    assert.match(explained("[1]\n\n[2,]\n", "--lines"), /^<stdin>:3:3: safe: .*\n 3 \| \[2,\]\n/);
  });

  test("answers each line before the next is written", async () => {
    const { child, status } = start(["repair", "--lines"]);
    const rows = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    for (const number of [1, 2]) {
      child.stdin.write(`[${number},]\n`);
      assert.equal((await rows.next()).value, `[${number}]`);
    }
    child.stdin.end();
    assert.equal(await status, 0);
  });
});

describe("rescue", () => {
  const tools = join(root, "examples/rescue/tools.json");
  const call = (args) => `[TOOL_CALLS]get_weather[ARGS]${args}`;

  test("prints the calls, with their digits", () => {
    const { status, stdout } = run(["rescue", join(root, "examples/rescue/reply.txt"), "--tools", tools]);
    assert.deepEqual([status, JSON.parse(stdout)], [0, [{ tool: "get_weather", args: { city: "Tromsø", days: 3 } }]]);
    const digits = run(["rescue", "--tools", tools], call('{"city": "Oslo", "days": 9007199254740993}'));
    assert.match(digits.stdout, /"days": 9007199254740993}/);
  });

  test("says why there is no call", () => {
    assert.deepEqual(run(["rescue", "--tools", tools], `Well.\n${call("{}")}`), {
      status: 1,
      stdout: "",
      stderr: lines(
        "error: <stdin>:2:1: invalid-arguments: The call to get_weather has invalid arguments: city: is required, but missing: expected a string.",
      ),
    });
    assert.equal(run(["rescue", "--tools", tools], "Sunny.").stderr, lines("error: the output has no tool call"));
    assert.match(
      run(["rescue", "--tools", tools], `I will not run this:\n${call('{"city": "Oslo"}')}`).stderr,
      /<stdin>:2:1: get_weather is only mentioned\. The text before the call declines it/,
    );
  });

  test("--json prints the whole result", () => {
    const body = file("request.json", '\ufeff{"tools": ["get_weather"]}\r\n');
    const { stdout } = run(["rescue", "--tools", body, "--json"], `Well. ${call("{}")}`);
    const calls = [{ tool: "get_weather", args: {}, dialect: "mistral-args", edits: [], start: 6, end: 37 }];
    assert.deepEqual(JSON.parse(stdout), { calls, rejected: [], mentions: [], content: "Well." });
  });

  test("unusable tools are wrong usage", () => {
    const { status, stderr } = run(["rescue", "--tools", file("nameless.json", "[{}]")]);
    assert.deepEqual([status, /nameless\.json as tools: `tools\[0\]` must be a name/.test(stderr)], [2, true]);
    assert.equal(run(["rescue"]).status, 2);
  });
});

test("--lines takes a lone carriage return for a line end", () => {
  assert.equal(run(["repair", "--lines"], "[1,]\r[2]\r").stdout, lines("[1]", "[2]"));
});

describe("analyze", () => {
  const fenced = '```json\n{ "a": 1, }\n```';

  test("lists the issues with their places", () => {
    const { status, stdout, stderr } = run(["analyze"], fenced);
    assert.deepEqual([status, stderr], [0, ""]);
    assert.match(stdout, /^<stdin>:1:1: fence-wrapper: .*\n<stdin>:2:9: trailing-comma: .*\nNot valid JSON, in a code/);
    assert.equal(run(["analyze"], "[1]").stdout, "Valid JSON.\n");
  });

  test("prints JSON", () => {
    const { isValidJson, hasFences, issues } = JSON.parse(run(["analyze", "--json"], fenced).stdout);
    assert.deepEqual([isValidJson, hasFences], [false, true]);
    assert.deepEqual(
      issues.map(({ type }) => type),
      ["fence-wrapper", "trailing-comma"],
    );
  });

  test("refuses an input past the limit", () => {
    const { status, stderr } = run(["analyze", file("large.txt", " ".repeat(16 * 1024 * 1024 + 1))]);
    assert.equal(status, 1);
    assert.match(stderr, /limit of 16777216 bytes/);
  });
});

describe("the package", () => {
  test("has --version and --help", () => {
    const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
    assert.deepEqual(run(["--version"]), { status: 0, stdout: `${version}\n`, stderr: "" });
    for (const args of [["--help"], ["repair", "--help"], ["analyze", "--help"]]) {
      const { status, stdout } = run(args);
      assert.equal(status, 0);
      assert.match(stdout, /^Usage: llmend.*Examples:/s);
    }
  });

  test("ships the licences of what the command bundles", () => {
    const notices = readFileSync(join(root, "pkg/LICENSES.txt"), "utf8");
    for (const name of ["commander", "string-width"]) assert.match(notices, new RegExp(`^${name} \\d`, "m"));
  });

  test("keeps Node and the command out of the library", async () => {
    const entryPoints = [join(root, "pkg/index.js")];
    const { outputFiles } = await build({
      entryPoints,
      bundle: true,
      format: "esm",
      platform: "browser",
      write: false,
    });
    assert.ok(!outputFiles[0].text.includes("commander"));
  });
});

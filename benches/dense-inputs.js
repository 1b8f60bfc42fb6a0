// Inputs that pack as many values, faults, edits or errors as they can into each byte.
import { type } from "arktype";
import {
  analyzeInput,
  Guardrails,
  isValid,
  repairJson,
  repairOutput,
  repairOutputAsync,
  rescueToolCalls,
} from "llmend";
import * as v from "valibot";
import { z } from "zod";

const [NUMBER, STRING] = [{ type: "number" }, { type: "string" }];
const listOf = (items) => ({ type: "array", items });
const objectOf = (properties, more) => ({ type: "object", properties, required: Object.keys(properties), ...more });
const fiveOf = (value) => ({ a: value, b: value, c: value, d: value, e: value });

/** A function from a size to a text of about that size. */
function run(head, unit, tail) {
  const length = Buffer.byteLength(unit);
  return (bytes) => head + Buffer.alloc(Math.floor((bytes - 256) / length) * length, unit).toString() + tail;
}
const list = (item, separator = ",") => run("[", item + separator, `${item}]`);
function numbered(head, unit, tail) {
  return (bytes) => {
    const text = Buffer.alloc(bytes);
    let end = text.write(head);
    for (let index = 0; end < bytes - 256; index += 1) end += text.write(unit(index.toString(36)), end);
    return text.toString("utf8", 0, end + text.write(tail, end));
  };
}
const call = (write) => (bytes) => `<tool_call>{"name": "save", "arguments": {"rows": ${write(bytes)}}}</tool_call>`;

const repair = (schema, options) => (input) => repairOutput({ schema, input, ...options });
const withReports = (schema) => (input) => ({ ...repairOutput({ schema, input }) });
const rescue = (parameters) => (input) => rescueToolCalls(input, [{ name: "save", parameters }]);
const guardrails = (parameters) => new Guardrails({ tools: [{ name: "save", parameters }], terminalTool: "save" });
const check = (parameters) => (input) => guardrails(parameters).check(input);
const checkNative = (parameters) => (input) =>
  guardrails(parameters).check({
    role: "assistant",
    tool_calls: [{ id: "1", type: "function", function: { name: "save", arguments: input } }],
  });

const FIVE_KEYS = listOf(objectOf(fiveOf(NUMBER)));
const ZOD_FIVE_KEYS = z.array(z.object(fiveOf(z.number())));
const EITHER = listOf({ anyOf: [objectOf({ a: NUMBER }), objectOf({ b: NUMBER }, { required: [] })] });

/** Each is a function from a size to a text, and the work to do on that. */
export const DENSE_INPUTS = {
  "`[0,0,…]`": [list("0"), repair()],
  "`[0,0,…]`, numbers wanted": [list("0"), repair(listOf(NUMBER))],
  "`[0,0,…]`, strings wanted": [list("0"), repair(listOf(STRING))],
  "`[0,0,…]`, lists wanted": [run("[[],", "0,", "0]"), repair(listOf(listOf(NUMBER)))],
  "`[0,0,…]`, objects wanted": [list("0"), repair(FIVE_KEYS)],
  "`[0,0,…]`, booleans wanted, lenient": [list("0"), repair(listOf({ type: "boolean" }), { lenient: true })],
  "`[0,0,…]`, Zod's bigints wanted": [list("0"), repair(z.array(z.bigint()))],
  "`[0,0,…]`, `isValid`": [list("0"), (input) => isValid(listOf(NUMBER), input)],
  "`[0,0,…` cut off, indented": [run("[\n ", "0,", ""), repair(listOf(NUMBER))],
  "`[0,0,…]` twice": [(bytes) => `${list("0")(bytes / 2)}\n${list("1")(bytes / 2)}`, repair(listOf(NUMBER))],
  "`[[],[],…]`": [list("[]"), repair(listOf(listOf(NUMBER)))],
  "`[[[[0]]],…]`": [list("[[[[[[[[0]]]]]]]]"), repair(listOf({}))],
  "`[{},…]`, five keys wanted": [list("{}"), repair(FIVE_KEYS)],
  "`[{},…]`, a union wanted": [list("{}"), repair(EITHER)],
  "`[{},…]`, Zod": [list("{}"), repair(ZOD_FIVE_KEYS)],
  "`[{},…]`, Zod, async": [list("{}"), (input) => repairOutputAsync({ schema: ZOD_FIVE_KEYS, input })],
  "`[{},…]`, Zod, lenient": [list("{}"), repair(ZOD_FIVE_KEYS, { lenient: true })],
  "`[{},…]`, Valibot": [list("{}"), repair(v.array(v.object(fiveOf(v.number()))))],
  "`[{},…]`, ArkType": [list("{}"), repair(type(fiveOf("number")).array())],
  '`{"k1":{},…}`, Zod': [
    numbered("{", (key) => `"${key}":{},`, "}"),
    repair(z.record(z.string(), ZOD_FIVE_KEYS.element)),
  ],
  '`["a",…]`, Zod\'s emails wanted': [list('"a"'), repair(z.array(z.email()))],
  "Dates, Zod": [list('"2026-01-01"'), repair(z.array(z.date()))],
  '`["[]",…]`, lists wanted': [list('"[]"'), repair(listOf(listOf(NUMBER)))],
  '`["[1,]",…]`, lists wanted, reports read': [list('"[1,]"'), withReports(listOf(listOf(NUMBER)))],
  "A list in a string": [(bytes) => `"${list("0")(bytes)}"`, repair(listOf(NUMBER))],
  "Bare words": [run('{"a": [', "a,", "a]}"), repair()],
  "Bare words, no commas": [list("a", "\n"), repair(listOf(STRING))],
  "Bare words, miscased, reports read": [list("a"), withReports(listOf({ enum: ["A"] }))],
  "Missing commas, `repairJson`": [list("0", " "), repairJson],
  "Missing commas, `analyzeInput`": [list("0", " "), analyzeInput],
  "Missing commas, strings wanted": [list("0", " "), repair(listOf(STRING))],
  "Extra commas": [run("[0", ",", "]"), repair()],
  "Line breaks in a string": [run('["a', "\n", 'a"]'), repair()],
  "Control characters in a string": [run('["a', "\u0001", 'a"]'), repair()],
  "`[+1,+1,…]`": [list("+1"), repair()],
  "One key, repeated": [run("{", "a:0,", "a:1}"), repair()],
  "Many keys": [numbered("{", (key) => `k${key}:0,`, "}"), repair()],
  "Many keys to remove": [numbered("{a:1,", (key) => `k${key}:0,`, "}"), repair(z.object({ a: z.number() }))],
  "Keys dropped behind a preprocess step": [
    list('{"b":0}'),
    repair(z.array(z.preprocess((value) => value, z.object({ a: z.number().optional() })))),
  ],
  "JSON Lines": [numbered("", (key) => `[${Number.parseInt(key, 36) % 10}]\n`, ""), repair()],
  "Candidates in prose": [numbered("", (key) => `So {"a": "${key}"}. `, ""), repair(objectOf({ a: STRING }))],
  "Lone surrogates, reports read": [(bytes) => `[${"'\ud800',".repeat(bytes / 6 - 1)}]`, withReports()],
  "A rescued call with `[0,0,…]`": [call(list("0")), rescue(objectOf({ rows: listOf(NUMBER) }))],
  "A rescued call with bare words": [call(list("a")), rescue()],
  "A rescued call with `[{},…]`": [call(list("{}")), rescue(objectOf({ rows: FIVE_KEYS }))],
  "A rescued call with `[{},…]`, Zod": [call(list("{}")), rescue(z.object({ rows: ZOD_FIVE_KEYS }))],
  "A Python call with `[0,0,…]`": [run("[save(rows=[", "0,", "0])]"), rescue()],
  "A call with `<item>`s": [
    run("<function=save><parameter=rows>", "<item>0</item>", "</parameter></function>"),
    rescue(objectOf({ rows: listOf(NUMBER) })),
  ],
  "Many calls in tags": [run("", '<tool_call>{"name": "save", "arguments": {}}</tool_call>', ""), rescue()],
  "Many Python calls": [list("save()"), rescue()],
  "Many calls in one JSON list": [list('{"save":{}}'), rescue()],
  "As many calls as are allowed": [(bytes) => list("save()")(Math.min(bytes, 70_000)).padEnd(bytes), rescue()],
  "A checked call with `[0,0,…]`": [call(list("0")), check()],
  "A checked native call with `[{},…]`": [run('{"rows": [', "{},", "{}]}"), checkNative(objectOf({ rows: FIVE_KEYS }))],
  "Many checked calls": [run("", '<tool_call>{"name": "save", "arguments": {}}</tool_call>', ""), check()],
};

/** These can take more than 30 times their size. Each has a limit of its own, so that it gets no worse. */
export const OVER_THE_LIMIT = {
  // The repaired value has twice the nodes, and `JSON.parse` needs half as much again as the value that it makes.
  "`[0,0,…]`, lists wanted": 55,
  // The value is made once for the validator, which returns a copy or nothing.
  "`[0,0,…]`, Zod's bigints wanted": 35,
  "A rescued call with `[{},…]`, Zod": 60,
  // The arguments are copied out of their envelope, so their nodes are held twice.
  "A rescued call with bare words": 35,
  // These pass on an idle machine. On a busy one, the garbage collector frees their copies later.
  "`[{},…]`, Zod, lenient": 35,
  "Control characters in a string": 35,
  // Each item is also copied before the step runs, since that may change it.
  "Keys dropped behind a preprocess step": 55,
};

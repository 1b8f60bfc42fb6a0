// What each kind of the option `lenient` reads, and what it still refuses.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { type } from "arktype";
import { repairJson, repairSync } from "llmend";
import * as v from "valibot";
import { z } from "zod";
import { z as z3 } from "zod3";
import {
  array,
  boolean,
  each,
  integer,
  number,
  object,
  partial,
  paths,
  refused,
  repaired,
  replay,
  string,
} from "../support.js";

process.env.TZ = "Asia/Tokyo";

const REFUSED = Symbol("refused");
const KINDS = ["booleans", "numbers", "nulls", "dates"];
const orNull = (schema) => ({ anyOf: [schema, { type: "null" }] });

/** It takes `kind`, and no other kind, to turn `input` into `expected`. */
function check(kind, input, schema, expected, options) {
  if (expected === REFUSED) return refused(input, schema, { lenient: true, ...options });
  refused(input, schema, { lenient: KINDS.filter((other) => other !== kind), ...options });
  const result = repaired(input, schema, { lenient: [kind], ...options });
  assert.deepEqual(result.data, expected);
  assert.equal(result.risk, "guess");
  repaired(replay(result), schema, options);
}

/** For a value as it is written under a key, with a JSON Schema and with Zod. */
const field =
  (kind, jsonSchema, zod) =>
  (written, expected = REFUSED) => {
    for (const schema of [object({ a: jsonSchema, b: string }), z.object({ a: zod, b: z.string() })]) {
      check(kind, `{"a": ${written}, "b": "x"}`, schema, expected === REFUSED ? REFUSED : { a: expected, b: "x" });
    }
  };
const quoting = (checkField) => (text, expected) => checkField(JSON.stringify(text), expected);
const alone = (texts) => texts.map((text) => [text]);

describe("booleans", () => {
  const read = [
    ['"yes"', true],
    ['" No "', false],
    ["YES", true],
    ['"No."', false],
    ["1", true],
    ['"0"', false],
  ];
  each(
    [...read, ...alone(["2", '"y"', '"yes?"', '"no idea"', '""', "null", '".1"'])],
    field("booleans", boolean, z.boolean()),
  );
  test("0 is false, also where null is allowed", () => check("booleans", "[0]", array(orNull(boolean)), [false]));
  test("a reply of one word", () => check("booleans", "Answer: **Yes**", z.boolean(), true));
  test("a cut-off no may be the start of another word", () =>
    check("booleans", '{"a": "no', object({ a: boolean }), REFUSED));
});

describe("numbers", () => {
  const asNumber = field("numbers", number, z.number());
  each(
    [
      ...["$1,200.50", "1.200,50", "1 200,50 €", "1\u202f200,5", "CHF 1'200.50", "US$ 1,200.5", "$1200.50 USD"].map(
        (text) => [text, 1200.5],
      ),
      ...["-$5", "$-5", "−5 EUR", "EUR -5", "-5€"].map((text) => [text, -5]),
      ...["$1,200", "1 200", "1’200", "+1200", "1_200"].map((text) => [text, 1200]),
      ["₹12,34,567.89", 1234567.89],
      ["1.234.567", 1234567],
      ["12,5", 12.5],
      ["0,125", 0.125],
      ["$.50", 0.5],
      ...alone([
        "1,200",
        "1.200",
        "$1.200",
        "1,799 €",
        "1234,567",
        "15%",
        "5 kg",
        "5 KGS",
        "50¢",
        "1.2k",
        "$5M",
        "5M$",
      ]),
      ...alone([
        "10-20",
        "$10-$20",
        "~5",
        "(5.00)",
        "5-",
        "--5",
        "-$-5",
        "- 5",
        "1,2,3",
        "1,20.5",
        "1.2.3",
        "1 2",
        "007",
      ]),
      ...alone(["1,200 300", "$", "", "$5€", "9,007,199,254,740,993", "03/04/2025"]),
    ],
    quoting(asNumber),
  );
  describe("with no quotes", () => {
    const read = [
      ["-7,250.00", -7250],
      ["2_500_000", 2500000],
      ["$1,200.50", 1200.5],
      ["1.200,50 €", 1200.5],
      ["1 200", 1200],
    ];
    each([...read, ["12,50", 12.5], ...alone(["1,200", "1, 200", "1,200 kg", "1,200%", "1,2,3"])], asNumber);
  });
  describe("for an integer", () => {
    const read = [
      ['"1,200"', 1200],
      ["25,000", 25000],
      ['"$1,200.00"', 1200],
    ];
    each([...read, ...alone(['"1.200"', '"1,200.5"', '"12,5"'])], field("numbers", integer, z.int()));
  });
  describe("where a comma may part items", () => {
    const rows = alone(['{"a": 100,200,300}', '{"a": "100,200,300"}', '{"a": [$1,200.50]}', '{"a": [1,200€]}']);
    each(rows, (input) => check("numbers", input, z.object({ a: z.array(z.number()) }), REFUSED));
  });
  test("a list", () => check("numbers", '[1,200, 2_500, "$3", $4]', array(number), [1, 200, 2500, 3, 4]));
  test("a bigint keeps every digit", () =>
    check("numbers", '["9,007,199,254,740,993"]', z.array(z.bigint()), [9007199254740993n]));
  test("a string gets the text as it was written", () =>
    check("numbers", '{"a": 1,200.50}', object({ a: string }), { a: "1,200.50" }));
  test("with no schema", () => {
    assert.equal(repairJson('{"a": -7,250.00, "b": 2_500}', { lenient: true }), '{"a": -7250.00, "b": 2500}');
    for (const input of ['{"a": 1,200}', '{"a": 1,2}', '{"a": 555 123 456}'])
      check("numbers", input, undefined, REFUSED);
  });
  test("one that was cut off is dropped", () => {
    for (const start of ["1,20", "1,200,", "1,200,0", "1,200.", "$1,200", "1_000"]) {
      const { data, truncated } = repaired(`{"a": "$5", "b": ${start}`, partial({ a: number, b: number }), {
        lenient: true,
      });
      assert.deepEqual([data, truncated], [{ a: 5 }, true]);
    }
  });
});

describe("nulls", () => {
  const words = ["N/A", "n/a", "none", "None", "", " "];
  each(
    [...words.map((word) => [word, null]), ...alone(["NA", "unknown", "none yet"])],
    quoting(field("nulls", orNull(number), z.number().nullable())),
  );
  test("an optional key is dropped, and a required one is refused", () => {
    check("nulls", '{"a": "N/A", "b": 1}', partial({ a: number, b: number }), { b: 1 });
    check("nulls", '{"a": "none"}', z.object({ a: z.enum(["low"]).default("low") }), { a: "low" });
    check("nulls", '{"a": "N/A"}', object({ a: number }), REFUSED);
    check("nulls", '{"a": "N/A"}', z.record(z.string(), z.number()), REFUSED);
    check(
      "nulls",
      '{"price": "N/A", "unit_price": 5, "b": 1}',
      z.object({ price: z.number().optional(), b: z.int() }),
      REFUSED,
    );
  });
  describe("a string that its format refuses, beside one that is fine", () => {
    const email = { type: "string", format: "email" };
    each(
      [
        ["JSON Schema", partial({ to: orNull(email), cc: email, note: orNull(string) }, { required: ["to"] })],
        ["Zod 4", z.object({ to: z.email().nullable(), cc: z.email().optional(), note: z.string().nullable() })],
        [
          "Zod 3",
          z3.object({
            to: z3.string().email().nullable(),
            cc: z3.string().email().optional(),
            note: z3.string().nullable(),
          }),
        ],
        [
          "Valibot",
          v.object({
            to: v.nullable(v.pipe(v.string(), v.email())),
            cc: v.optional(v.pipe(v.string(), v.email())),
            note: v.nullable(v.string()),
          }),
        ],
        ["ArkType", type({ to: "string.email | null", "cc?": "string.email", note: "string | null" })],
      ],
      (_, schema) => check("nulls", "{note: 'N/A', cc: '', To: 'N/A'}", schema, { note: "N/A", to: null }),
    );
  });
  describe("a missing key", () => {
    const home = { city: z.string(), zip: z.string().nullable() };
    const Person = z.object({ name: z.string().nullable(), age: z.int().nullable(), home: z.object(home).optional() });
    each(
      [
        ['{"name": "Bo",}', { name: "Bo", age: null }],
        ["```json\n{ }\n```", { name: null, age: null }],
        ['{"home": null}', { name: null, age: null }],
        ['{"person": {"Age": 3}}', { name: null, age: 3 }],
        ['{"age": 3, "home": {"city": "Oslo"}}', { name: null, age: 3, home: { city: "Oslo", zip: null } }],
        ['{"name": "Bo"', { name: "Bo", age: null }, { finishReason: "stop" }],
        ['"name": "Bo"', REFUSED, { finishReason: "length" }],
        ...alone([
          '{"name": "Bo"',
          "I could not read the scan.\n{}",
          '{"error": "No scan"}',
          '{"name": "Bo", "years": 3}',
          '{"name": "Bo"}\n{"age": 3}',
        ]),
        ['{"name": "Bo", "home": {"city": "Oslo", "zip": null, "age": 3}}'],
        ['{"name": "Bo", ...}', REFUSED],
      ],
      (input, expected = REFUSED, options = {}) => check("nulls", input, Person, expected, options),
    );
  });
});

describe("dates", () => {
  const written = ["March 3, 2025", "3 March 2025", "Mar. 3rd 2025", "Monday, the 3rd of march, 2025", "03-MAR-2025"];
  each(
    [
      ...written.map((text) => [text, "2025-03-03"]),
      ["Thurs 29 Feb 2024", "2024-02-29"],
      ["Sept 1, 2025.", "2025-09-01"],
      ...alone(["03/04/2025", "3.4.2025", "March 3, 25", "March 2025", "March 3", "Feb 29, 2025", "0 March 2025"]),
      ...alone([
        "Tuesday, March 3, 2025",
        "March 3-5, 2025",
        "by March 3, 2025",
        "March 3, 2025 10:00 UTC",
        "Ma 3 2025",
      ]),
    ],
    quoting(field("dates", { type: "string", format: "date" }, z.iso.date())),
  );
  describe("with a time", () =>
    each(
      [
        ["Mon, 03 Mar 2025 14:05:09 +0100", "2025-03-03T14:05:09+01:00"],
        ["3 Mar 2025 14:05 GMT", "2025-03-03T14:05:00Z"],
        ["Mon, 3 Mar 2025 14:05:09 EST", "2025-03-03T14:05:09-05:00"],
        ["Mon Mar 03 2025 14:05:09 GMT-0330 (Newfoundland)", "2025-03-03T14:05:09-03:30"],
        ["March 3, 2025 at 12:30 a.m. UTC", "2025-03-03T00:30:00Z"],
        ["March 3, 2025, 2 PM UTC+5:30", "2025-03-03T14:00:00+05:30"],
        ...alone(["March 3, 2025", "March 3, 2025 14:05", "March 3, 2025 2:05 UTC", "March 3, 2025 10:00-11:00"]),
        ...alone(["July 3, 2025 2 pm EST", "3 Mar 2025 14:05 CST", "3 Mar 2025 24:00 Z", "3 Mar 2025 13:00 pm Z"]),
      ],
      quoting(field("dates", { type: "string", format: "date-time" }, z.iso.datetime({ offset: true }))),
    ));
  describe("where only Z will do", () =>
    each(
      [
        ["31 Dec 2024 23:30 -0100", "2025-01-01T00:30:00Z"],
        ["1 Mar 2024 00:30 +0100", "2024-02-29T23:30:00Z"],
      ],
      quoting(field("dates", { type: "string", pattern: "^\\d+-.*Z$" }, z.iso.datetime())),
    ));
  describe("in each library", () => {
    const day = new Date("2025-03-03");
    each(
      [
        ["z.date()", z.array(z.date()), day],
        ["z.coerce.date()", z.array(z.coerce.date().nullable()), day],
        ["Zod 3", z3.array(z3.string().date()), "2025-03-03"],
        ["v.date()", v.array(v.date()), day],
        ["v.isoDate()", v.array(v.pipe(v.string(), v.isoDate())), "2025-03-03"],
        ["ArkType's Date", type("Date[]"), day],
        ["ArkType's ISO date", type("string.date.iso[]"), "2025-03-03"],
      ],
      (_, schema, expected) => check("dates", '["March 3, 2025"]', schema, [expected]),
    );
  });
  test("a Date with no zone needs timeZone", () => {
    const [input, schema] = ['["March 3, 2025 9:00 am"]', z.array(z.date())];
    assert.match(check("dates", input, schema, REFUSED).errors[0].message, /pass timeZone/);
    check("dates", input, schema, [new Date("2025-03-03T09:00Z")], { timeZone: "utc" });
    check("dates", input, schema, [new Date("2025-03-03T00:00Z")], { timeZone: "local" });
  });
  test("z.coerce.date() keeps its own reading in local time, also beside a lenient one", () => {
    const schema = z.tuple([z.coerce.date(), z.boolean()]);
    check("booleans", '["March 3, 2025", 1]', schema, [new Date(2025, 2, 3), true], { timeZone: "local" });
  });
  test("every weekday of four years agrees with JavaScript's", () => {
    const days = Array.from({ length: 1461 }, (_, index) => new Date(Date.UTC(2098, 0, 1 + index)));
    const input = JSON.stringify(days.map((day) => day.toUTCString()));
    const data = repairSync(z.array(z.iso.datetime()), input, { lenient: true });
    assert.deepEqual(
      data.map((text) => new Date(text)),
      days,
    );
  });
});

describe("reports", () => {
  const Order = z.object({
    paid: z.boolean(),
    total: z.number(),
    due: z.iso.date(),
    tip: z.number().optional(),
    tax: z.number().nullable(),
  });
  const input = '{"paid": "Yes", "total": "$1,200.50", "due": "3 May 2025", "tip": "N/A"}';
  test("each change is a guess with a sentence", () => {
    const { edits } = repaired(input, Order, { lenient: true });
    assert.deepEqual(
      edits.map(({ kind, risk, path, message }) => [kind, risk, path, message]),
      [
        ["lenient-boolean", "guess", "paid", 'Read "Yes" as true.'],
        ["lenient-number", "guess", "total", 'Read "$1,200.50" as 1200.50.'],
        ["lenient-date", "guess", "due", 'Read "3 May 2025" as "2025-05-03".'],
        ["lenient-null", "guess", "tip", 'Removed the optional key "tip", whose value says that there is none.'],
        ["lenient-null", "guess", "", 'Added "tax": null, since that key was missing and takes null.'],
      ],
    );
  });
  test("a refusal names only what is still wrong", () =>
    assert.deepEqual(paths(refused(input.replace("Yes", "maybe"), Order, { lenient: true })), ["paid"]));
  test("maxRisk and strategies still apply", () => {
    assert.equal(refused(input, Order, { lenient: true, maxRisk: "safe" }).errors[0].reason, "too-risky");
    refused(input, Order, { lenient: true, strategies: ["fix-json-syntax"] });
  });
  test("a wrong value for the option is named", () => {
    for (const lenient of ["numbers", ["number"], 1, null]) {
      assert.throws(() => repairJson("1", { lenient }), /`lenient` must be a boolean, or a list of names/);
    }
  });
});

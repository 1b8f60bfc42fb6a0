// What a validator would drop by itself is reported.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { repair, repairSync, rescueToolCalls } from "llmend";
import * as v from "valibot";
import { z as z4 } from "zod";
import { z as z3 } from "zod3";
import { each, refused, repaired, replay } from "./support.js";

const losses = ({ edits }) => edits.filter(({ risk }) => risk === "lossy").map(({ kind, path }) => `${kind} ${path}`);
const rejectionOf = (parameters, args) =>
  rescueToolCalls(`<tool_call>{"name": "t", "arguments": ${args}}</tool_call>`, [{ name: "t", parameters }])
    .rejected[0];

describe("a Valibot tuple", () => {
  const pair = v.tuple([v.number(), v.number()]);
  const schema = v.object({ p: pair });
  const input = '{"p": [1, 2, 3, [4]]}';

  test("reports each surplus item", () => {
    const result = repaired(input, schema);
    assert.deepEqual([result.data, losses(result)], [{ p: [1, 2] }, ["extra-item p[2]", "extra-item p[3]"]]);
    assert.equal(replay(result), '{"p": [1, 2]}');
  });

  test("is refused where the loss cannot be seen, or is not permitted", () => {
    assert.throws(() => repairSync(schema, input), /maxRisk: "lossy".*tuple/);
    assert.equal(refused(input, schema, { strategies: [] }).errors[0].reason, "strategy-not-listed");
    assert.match(rejectionOf(schema, input).message, /p\[2\]: is not an allowed item/);
  });

  test("is reported behind a transform too", () => {
    const piped = v.pipe(v.unknown(), v.transform(structuredClone), pair);
    assert.deepEqual(losses(repaired("[1, 2, 3]", piped)), ["extra-item [2]"]);
    assert.throws(() => repairSync(piped, "[1, 2, 3]"), /tuple/);
  });

  test("that keeps its surplus is left alone", () => {
    assert.equal(repaired("[1, 2]", v.looseTuple([v.number()])).risk, "none");
  });
});

const libraries = {
  "Zod 3": [z3, z3.preprocess, (schema) => schema.default("USD")],
  "Zod 4": [z4, z4.preprocess, (schema) => schema.default("USD")],
  "a Zod 3 pipe": [z3, (step, schema) => z3.unknown().transform(step).pipe(schema), (schema) => schema.default("USD")],
  "a Zod 4 pipe": [z4, (step, schema) => z4.unknown().transform(step).pipe(schema), (schema) => schema.default("USD")],
  Valibot: [v, (step, schema) => v.pipe(v.unknown(), v.transform(step), schema), (it) => v.optional(it, "USD")],
};
const same = (it) => it;

for (const [name, [s, preprocess, withDefault]] of Object.entries(libraries)) {
  describe(`behind a preprocess step of ${name}`, () => {
    const Item = s.object({ name: s.string() });
    const input = '{"name": "x", "lost": 1}';

    test("a dropped key is an edit, and the step still gets it", async () => {
      const given = [];
      const schema = preprocess((it) => given.push(it) && it, Item);
      const result = repaired(input, schema);
      const { start, end } = result.edits[0];
      assert.deepEqual([result.data, losses(result)], [{ name: "x" }, ["extra-key lost"]]);
      assert.deepEqual([input.slice(start, end), given], ['"lost"', [JSON.parse(input)]]);
      assert.deepEqual(await repair(schema, input), { name: "x" });
      await assert.rejects(repair(schema, input, { maxRisk: "guess" }), /lost/);
      assert.equal(repaired(input, schema, { strategies: [] }).risk, "none");
      assert.match(rejectionOf(schema, input).message, /lost: is not an allowed key/);
    });

    test("its edit has its place among the others", () => {
      const schema = s.object({ count: s.number(), allItems: s.array(preprocess(same, s.object({ in: Item }))) });
      const text = "{count: '2', all_items: [{in: {name: 'a'}}, {in: {lost: 1, name: 'b'}, too: 2}]}";
      const result = repaired(text, schema);
      assert.deepEqual(losses(result), ["extra-key all_items[1].in.lost", "extra-key all_items[1].too"]);
      const spans = result.edits.filter(({ risk }) => risk === "lossy").map(({ start, end }) => text.slice(start, end));
      assert.deepEqual([spans, JSON.parse(replay(result))], [["lost", "too"], JSON.parse(result.repairedInput)]);
      const stringified = repaired(JSON.stringify({ count: 1, allItems: `[{"in": ${input}}]` }), schema);
      assert.deepEqual(losses(stringified), ["extra-key allItems"]);
    });

    const Price = s.object({ price: s.number() });
    const inPlace = (it) => {
      it.name = it.title;
      delete it.title;
      return it;
    };
    each(
      [
        ['{"title": "x"}', ({ title }) => ({ name: title }), Item, []],
        ['{"title": "x", "lost": 1}', inPlace, Item, ["extra-key lost"]],
        ['{"a": "Ada", "b": "King", "lost": 1}', ({ a, b }) => ({ name: `${a} ${b}` }), Item, ["extra-key lost"]],
        ['{"data": {"name": "x"}}', ({ data }) => data, Item, []],
        ['{"cents": 1250}', ({ cents }) => ({ price: cents / 100 }), Price, []],
        ['{"price": 5, "unit": "k"}', ({ price }) => ({ price: price * 1000 }), Price, []],
        ['{"code": "EUR"}', same, s.object({ currency: withDefault(s.string()) }), ["extra-key code"]],
        ['{"any": 1}', same, s.record(s.string(), s.number()), []],
      ],
      (text, step, schema, expected) => assert.deepEqual(losses(repaired(text, preprocess(step, schema))), expected),
    );
  });
}

test("many dropped keys take linear time", () => {
  const schema = z4.preprocess(same, z4.array(z4.object({ id: z4.number() })));
  const rows = Array.from({ length: 50_000 }, (_, id) => ({ id, lost: "x" }));
  const start = performance.now();
  assert.equal(repaired(JSON.stringify(rows), schema).editCount, rows.length);
  assert.ok(performance.now() - start < 20_000);
});

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { isValid, repairJson, repairOutput } from "llmend";
import { allCases, repairCases } from "./cases.js";
import { refused, repaired, replay } from "./support.js";

const RISKS = ["none", "safe", "guess", "lossy"];

/** What every success must satisfy, whatever the input. */
function checkReports(result, schema) {
  const { data, edits, originalInput: input } = result;
  for (const text of [replay(result), result.repairedInput]) assert.deepEqual(JSON.parse(text), data, input);
  if (schema) assert.ok(isValid(schema, result.repairedInput), input);
  else assert.deepEqual(JSON.parse(repairJson(input, { maxRisk: "lossy" })), data, input);
  assert.equal(result.editCount, edits.length, input);
  assert.equal(result.risk, RISKS[Math.max(0, ...edits.map(({ risk }) => RISKS.indexOf(risk)))], input);
  for (const { kind, message } of edits) assert.match(`${kind} ${message}`, /^[a-z]+(-[a-z]+)* [A-Z].*\.$/s);
}

test("no two cases share an id", () => {
  const ids = allCases.map(({ id }) => id);
  assert.deepEqual(
    ids.filter((id, index) => ids.indexOf(id) !== index),
    [],
  );
});

for (const kind of new Set(repairCases.map((it) => it.kind))) {
  const cases = repairCases.filter((it) => it.kind === kind);

  describe(kind, () => {
    for (const { id, input, schema, fail, value, truncated = false, finishReason } of cases) {
      test(id, () => {
        if (fail) return void refused(input, schema);
        const result = repaired(input, schema);
        assert.deepEqual(result.data, value);
        // Recorded output carries a finish reason instead of a label for the cut.
        if (!finishReason) assert.equal(result.truncated, truncated);
        checkReports(result, schema);
      });
    }

    test("any prefix is refused, or repaired with true reports", () => {
      for (const { input, schema } of cases) {
        for (let end = 0; end < input.length; end += Math.ceil(input.length / 20)) {
          const result = repairOutput({ input: input.slice(0, end), schema });
          if (result.success) checkReports(result, schema);
        }
      }
    });
  });
}

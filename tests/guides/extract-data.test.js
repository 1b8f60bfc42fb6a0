import assert from "node:assert/strict";
import { test } from "node:test";
import { followWithModel } from "./support.js";

test("the guide to extracting data works as written", async (t) => {
  const reply = '{"product": "desk lamp", "quantity": 2, "giftWrap": true}';
  const { requests } = await followWithModel(t, "extract-data.md", [reply]);
  assert.deepEqual(requests[0].format.required, ["product", "quantity", "giftWrap"]);
});

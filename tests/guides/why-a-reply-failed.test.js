import assert from "node:assert/strict";
import { test } from "node:test";
import { freePort } from "../live/servers.js";
import { filesOf, follow, guide } from "./follow.js";

test("the guide to a failed reply works as written", async (t) => {
  const replace = { 8099: await freePort(), 8081: await freePort(), 8090: await freePort() };
  const { jobs } = await follow(t, guide("why-a-reply-failed.md"), { replace, files: filesOf(guide("setup.md")) });

  const [link] = jobs.at(-1).printed.match(/^http:\S+#v\d+\.\S+$/m);
  assert.equal(new URL(link).port, String(replace[8090]));
  assert.equal((await fetch(link)).status, 200);
});

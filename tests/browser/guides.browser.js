// The page of docs/guides/stream-into-a-page.md, in real Chromium.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import { serveCityGuide } from "../guides/support.js";
import { launch } from "./support.js";

const browser = await launch();

test("the guide's page fills in while the model writes, and shows markup as text", async (t) => {
  const markup = "<img src=x onerror=console.error(1)>";
  const city = { name: "<b>Tromsø</b>", summary: `Far north. ${markup}`, sights: [markup, "Cathedral"] };
  const model = new EventEmitter();
  const resumed = once(model, "resume");
  const reply = {
    text: JSON.stringify(city),
    cut: (text) => text.split(/(?= north)/),
    beforePiece: (index) => index > 0 && resumed,
  };
  const url = await serveCityGuide(t, [reply]);

  const page = await (await browser.newContext()).newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  const shownAt = async (status) => {
    await page.getByRole("status").getByText(status).waitFor();
    return page.locator("h1, #summary, li").allTextContents();
  };
  await page.goto(url);

  await page.getByLabel("City").fill("Tromsø");
  await page.getByRole("button").click();
  assert.deepEqual(await shownAt("Writing…"), [city.name, "Far"]);
  model.emit("resume");
  assert.deepEqual(await shownAt("Done."), [city.name, city.summary, ...city.sights]);
  assert.equal(await page.locator("b, img").count(), 0);
  const { violations } = await new AxeBuilder({ page }).analyze();
  assert.deepEqual(
    violations.filter(({ impact }) => ["serious", "critical"].includes(impact)),
    [],
  );

  // The script has no more replies, so the model server now answers with an error.
  await page.getByRole("button").click();
  assert.deepEqual(await shownAt("The request to the model failed."), ["", ""]);
  assert.deepEqual(errors, []);
});

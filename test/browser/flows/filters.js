import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "../launch.js";
import { startProxy } from "../proxy.js";
import { createLink, open, press, sample, signIn, visit } from "../rig.js";

/** @typedef {import("playwright-core").Page} Page */

test("filters apply as they are chosen, and tags are suggested", async (t) => {
  const page = await open(t);
  await signIn(page, sample.adminKey);
  await page.getByLabel("Tags", { exact: true }).pressSequentially("hi");
  await page.locator("#tags-suggestions option:only-child[value=hiring]").waitFor({ state: "attached" });
  await page.getByLabel("Tags", { exact: true }).clear();
  await Promise.all([page.waitForEvent("load"), page.getByLabel("Status").selectOption("Scheduled")]);
  assert.deepEqual(await page.locator(".links .name").allTextContents(), ["go.example.com/keynote"]);
});

/**
 * Presses Back. Playwright loses track of a page that returns from the cache, so the page itself is asked.
 * @param {Page} page
 * @param {string} search the query of the page that Back leads to
 * @returns {Promise<{ cached: boolean, fields: Record<string, string> }>} what that page's forms show
 */
async function goBack(page, search) {
  await page.evaluate(() => history.back());
  const shown = await page.waitForFunction((expected) => {
    if (location.search !== expected || document.readyState !== "complete") return undefined;
    const forms = [...document.forms].filter((form) => form.method === "get");
    const fields = forms.flatMap((form) => [...new FormData(form)]);
    return { cached: "marked" in document.body.dataset, fields: Object.fromEntries(fields) };
  }, search);
  return /** @type {{ cached: boolean, fields: Record<string, string> }} */ (await shown.jsonValue());
}

/**
 * Leaves a mark that a page loses by being loaded again.
 * @param {Page} page
 */
const mark = (page) => page.evaluate(() => (document.body.dataset.marked = ""));

test("a link's page leads back to the filtered list, also once its figures have moved", async (t) => {
  const page = await open(t);
  await signIn(page, sample.adminKey);
  await createLink({ alias: "filed", url: "https://example.com/filed", tags: ["drawer"] });
  await page.goto("/-/?tag=drawer");
  await visit("filed");
  await page.locator("[data-count]", { hasText: "1" }).waitFor();
  await press(page, "go.example.com/filed", "link");
  await visit("filed");
  await page.locator(".bars li", { hasText: "Firefox2" }).waitFor();
  await press(page, "Links", "link");
  assert.equal(page.url(), `${sample.url}/-/?tag=drawer`);
});

for (const backForwardCache of [false, true]) {
  test(`after Back the filters match the page, ${backForwardCache ? "from the cache" : "loaded again"}`, async (t) => {
    const browser = backForwardCache ? await launch({ backForwardCache }) : undefined;
    // Browsers differ in when they keep a page that says no-store. Without it they always do.
    const dropNoStore = () => startProxy(t, (_, answer) => void delete answer.headers["cache-control"]);
    const baseURL = backForwardCache ? await dropNoStore() : sample.url;
    const page = await open(t, { baseURL }, browser).finally(() => t.after(() => browser?.close()));
    // A request under way keeps a page out of the cache, so the scripts' own are never sent.
    await page.addInitScript(() => (window.fetch = () => new Promise(() => {})));
    await signIn(page, sample.adminKey);

    await page.goto("/-/?order=OLDEST");
    await mark(page);
    await page.getByLabel("Search links").fill("pricing");
    await Promise.all([page.waitForEvent("load"), page.getByLabel("Status").selectOption("Archived")]);
    const list = await goBack(page, "?order=OLDEST");
    assert.equal(list.cached, backForwardCache);
    assert.deepEqual([list.fields.search, list.fields.status, list.fields.order], ["", "", "OLDEST"]);

    await page.goto("/-/statistics?tag=print");
    await mark(page);
    await page.getByLabel("Tag", { exact: true }).fill("hiring");
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    const statistics = await goBack(page, "?tag=print");
    assert.equal(statistics.cached, backForwardCache);
    assert.equal(statistics.fields.tag, "print");
  });
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { createLink, open, sample, signIn, visit } from "../rig.js";

/** @typedef {import("playwright-core").Page} Page */

/** @param {Page} page */
const figures = (page) => page.locator(".figures dd:not(.change)").allTextContents();

/** @param {Page} page */
const selected = (page) => page.evaluate(() => String(getSelection()));

/**
 * Visits a limited link as a person does, who presses Continue.
 * @param {string} code
 */
async function spend(code) {
  const question = await visit(code);
  const fields = [...(await question.text()).matchAll(/<input type="hidden" name="(\w+)" value="([^"]*)"/g)];
  const answer = await visit(code, {}, new URLSearchParams(fields.map(([, name, value]) => [name, value])));
  assert.equal(answer.headers.get("Location"), `https://example.com/${code}`);
}

test("all figures move together, and the reader keeps their place", async (t) => {
  const page = await open(t, { hasTouch: true });
  await signIn(page, sample.adminKey);

  await t.test("on a link's overview", async () => {
    const address = await createLink({ alias: "watched", url: "https://example.com/watched" });
    for (const site of "abcdefgh") await visit("watched", { Referer: `https://${site}.example.org/` });
    await page.goto(address);
    await page.getByText("2 more").click();
    await page.locator(".chart").click();
    await page.locator(".bars").getByText("b.example.org").evaluate((name) => getSelection()?.selectAllChildren(name));
    // Every state that the page passes through is recorded.
    const states = await page.evaluateHandle(() => {
      /** @type {(string | undefined)[][]} */
      const seen = [];
      const selectors = [".figures dd", ".totals [data-key=all] dd", "[data-key=Firefox] b"];
      const texts = () => selectors.map((s) => document.querySelector(s)?.textContent);
      const observer = new MutationObserver(() => seen.push(texts()));
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
      return seen;
    });

    await visit("watched", { "User-Agent": "curl/8.0" });
    for (let i = 0; i < 3; i++) await visit("watched", { Referer: "https://c.example.org/" });
    await page.locator(".tip", { hasText: "11 clicks" }).waitFor();
    assert.deepEqual(await figures(page), ["11", "1", "0", "1"]);
    assert.match(await page.locator(".bars li").first().innerText(), /c\.example\.org\s+4\s+36%/);
    for (const state of await states.jsonValue()) assert.equal(new Set(state).size, 1, `the page showed ${state}`);
    assert.equal(await page.locator(".chart:focus").count(), 1);
    assert.equal(await page.locator(".more[open]").count(), 1);
    assert.equal(await selected(page), "b.example.org");
  });

  await t.test("a limit and the status, beside a half-typed range", async () => {
    await page.goto(await createLink({ alias: "single", url: "https://example.com/single", maxClicks: 1 }));
    await page.getByText("0 of 1 used").waitFor();
    await page.locator(".chart").tap();
    await page.locator(".days summary").click();
    await page.getByLabel("First day").fill("2020-02-03");
    await spend("single");
    await page.locator(".bars li", { hasText: "Firefox1" }).waitFor();
    assert.equal(await page.locator(".heading .badge").innerText(), "Used up");
    assert.ok(await page.getByText("1 of 1 used").isVisible());
    assert.ok(await page.getByText("This link has had all its clicks").isVisible());
    assert.equal(await page.locator("#from:focus").inputValue(), "2020-02-03");
  });

  await t.test("on the list of links", async () => {
    await createLink({ alias: "listed", url: "https://example.com/listed", maxClicks: 1 });
    await page.goto("/-/?status=ACTIVE");
    const row = page.locator(".links > li", { hasText: "/listed" });
    await page.getByLabel("Search links").fill("half typ");
    await row.getByLabel("Actions for").click();
    await row.getByRole("button", { name: "Archive" }).focus();
    await createLink({ alias: "newer", url: "https://example.com/newer" });
    await spend("listed");
    await row.locator("[data-count]", { hasText: "1" }).waitFor();
    assert.ok(await row.getByText("Used up").isVisible());
    assert.ok(await row.getByRole("button", { name: "Restore" }).isVisible());
    assert.equal(await page.locator(":focus").innerText(), "Archive");
    assert.equal(await page.getByLabel("Search links").inputValue(), "half typ");
    assert.equal(await page.locator(".links .name").first().textContent(), "go.example.com/listed");
  });

  await t.test("on Statistics, where the top links change places", async () => {
    for (const alias of ["hare", "tortoise"]) await createLink({ alias, url: "https://example.com/", tags: ["race"] });
    for (const code of ["hare", "hare", "tortoise"]) await visit(code);
    await page.goto("/-/statistics?tag=race");
    await page.locator(".bars li", { hasText: "Firefox3" }).waitFor();
    await page.getByLabel("Tag", { exact: true }).pressSequentially("x");
    const typed = await page.getByLabel("Tag", { exact: true }).inputValue();
    await page.getByRole("link", { name: "go.example.com/tortoise" }).focus();
    for (let i = 0; i < 4; i++) await visit("tortoise");
    await page.locator(".bars li", { hasText: "Firefox7" }).waitFor();
    assert.deepEqual(await figures(page), ["7", "1", "0", "0"]);
    assert.deepEqual(await page.locator(".score strong").allTextContents(), ["5 clicks", "2 clicks"]);
    assert.equal(await page.locator(":focus").innerText(), "go.example.com/tortoise");
    assert.ok((await page.getByLabel("Owner").locator("option").count()) > 1, "a poll emptied the menu of owners");
    assert.equal(await page.getByLabel("Tag", { exact: true }).inputValue(), typed);
  });
});

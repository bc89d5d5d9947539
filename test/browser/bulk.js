// Selecting and changing many links. The server has 5,000 tagged "spring" and 8 tagged "flyer".
import assert from "node:assert/strict";
import { test } from "node:test";
import { isFirefox } from "./launch.js";
import { ask, inspect, open, phone, press, sample, signIn, visit } from "./rig.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * @param {Page} page
 * @param {string} code
 */
const boxOf = (page, code) => page.getByLabel(`Select go.example.com/${code}`, { exact: true });

/** @param {Page} page */
const selectedCodes = (page) => page.locator(".links li:has(:checked) .address > :last-child").allTextContents();

/**
 * @param {Page} page
 * @param {string} name
 */
async function pressInMenu(page, name) {
  await page.getByLabel("More for the selected links").click();
  await press(page, name);
}

test("a selection of rows", async (t) => {
  const page = await open(t);
  await signIn(page, sample.adminKey);
  await page.goto("/-/?tag=flyer&order=OLDEST");
  const bar = page.getByRole("form", { name: "Selected links" });

  await t.test("Shift selects a range, and Escape clears it", async () => {
    assert.equal(await bar.isVisible(), false);
    await boxOf(page, "flyer1").click();
    await boxOf(page, "flyer4").click({ modifiers: ["Shift"] });
    await bar.getByText("4 selected").waitFor();
    await page.keyboard.press("Escape");
    await bar.waitFor({ state: "hidden" });
  });

  await t.test("it outlasts new counts, a row that goes, a reload and Cancel", async () => {
    await page.getByLabel("Select this page").check();
    await boxOf(page, "flyer0").uncheck();
    await visit("flyer1");
    const id = await boxOf(page, "flyer7").getAttribute("value");
    await ask("mutation($id: ID!) { deleteLink(id: $id) { __typename } }", { id });
    await page.locator("[data-count]", { hasText: "1" }).waitFor();
    await bar.getByText("6 selected").waitFor();
    await page.reload();
    await pressInMenu(page, "Delete");
    await page.getByRole("heading", { name: "Delete 6 links?" }).waitFor();
    await page.getByRole("link", { name: "Cancel" }).click();
    await bar.getByText("6 selected").waitFor();
    assert.deepEqual(await selectedCodes(page), [1, 2, 3, 4, 5, 6].map((n) => `/flyer${n}`));
    await bar.getByRole("button", { name: "Clear", exact: true }).click();
    await bar.waitFor({ state: "hidden" });
  });

  await t.test("the keyboard alone tags four", async () => {
    await page.getByLabel("Select this page").focus();
    for (const key of ["ArrowDown", "Space", "Shift+ArrowDown", "ArrowDown", "ArrowDown", "Shift+Space", "Enter"]) {
      await page.keyboard.press(key);
    }
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    await page.locator("#tags:focus").waitFor();
    await page.keyboard.type("print");
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    await page.getByText("Added tags to 4 links.").waitFor();
    assert.deepEqual(await selectedCodes(page), []);
  });
});

test("on a phone without script, a page is given away after a question", async (t) => {
  const page = await open(t, { viewport: phone, javaScriptEnabled: false });
  await signIn(page, sample.adminKey);
  await page.goto("/-/?tag=spring");
  await page.getByLabel("Select this page").check();
  const bar = await page.getByRole("form", { name: "Selected links" }).boundingBox();
  assert.ok(bar && bar.y + bar.height <= phone.height, "the bar is out of reach");
  await pressInMenu(page, "Give away");
  await page.getByRole("searchbox").fill("team");
  await press(page, "Search");
  await page.getByLabel("teammate").check();
  await press(page, "Give away 25 links");
  await page.getByText("Gave 25 links to teammate.").waitFor();
});

test("a change to 5,000 links goes on by itself, and can be stopped", async (t) => {
  const page = await open(t, { baseURL: process.env.HURRIED_URL });
  await signIn(page, sample.adminKey);
  await page.goto("/-/?tag=spring");
  await page.getByLabel("Select all that match").check();
  await page.getByText("All 5,000 that match").waitFor();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  assert.equal(await page.evaluate(() => window.scrollY), 0, "the list moves as the focus goes along the bar");
  await press(page, "Archive");

  // The second step waits until Stop has been pressed.
  await page.addInitScript(() => {
    const send = window.fetch;
    const stopped = new Promise((resolve) => document.addEventListener("click", resolve));
    const isHeld = () => document.querySelector("progress")?.value === 500;
    window.fetch = (...request) => (isHeld() ? stopped.then(() => send(...request)) : send(...request));
  });
  await press(page, "Archive 5,000 links");
  await page.getByText("500 of 5,000 links").waitFor();
  if (!isFirefox) await inspect(page, "bulk-progress");
  await page.getByRole("link", { name: "Stop here" }).click();
  await page.getByText("Archived 1,000 links. The change was stopped").waitFor();

  await page.getByRole("link", { name: "Go on with it" }).click();
  await page.getByRole("region", { name: "Archived 5,000 links." }).waitFor();
  assert.equal(new URL(page.url()).searchParams.get("tag"), "spring");
});

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { inspect, open, phone, press, sample, signIn } from "./rig.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * Publishes the report that the page shows.
 * @param {Page} page
 * @param {string} name
 * @returns {Promise<string>} the path of the report link
 */
async function share(page, name) {
  await press(page, "Share report", "link");
  await page.getByLabel("Name").fill(name);
  await inspect(page, "report-link-new");
  await press(page, "Create report link");
  return new URL(await page.locator(".result code").innerText()).pathname;
}

/**
 * @param {Page} page
 * @param {string} name
 * @returns {Promise<string>} the text of the file
 */
async function download(page, name) {
  await page.locator(".downloads summary").click();
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
  await page.locator(".downloads summary").click();
  return text(await file.createReadStream());
}

test("the week's report goes to someone with no account", async (t) => {
  const page = await open(t);
  await signIn(page, sample.adminKey);
  await page.goto("/-/report-links");
  await inspect(page, "report-links-empty");
  await page.goto(`/-/links/${sample.links.app}?period=7d`);
  await inspect(page, "report-of-link");
  const ofLink = await share(page, "");

  await press(page, "Statistics", "link");
  await page.getByText("are no longer kept").waitFor();
  await inspect(page, "report-partly-known");
  await press(page, "7 days", "link");
  await inspect(page, "report-of-week");
  const topLinks = await page.locator(".top-links .name, .score").allInnerTexts();
  assert.equal(topLinks[0], "go.example.com/launch");
  const file = await download(page, "Top links");
  const ofAll = await share(page, "Spring campaign");
  await inspect(page, "report-links");

  await page.goto("/-/statistics?from=2020-01-01&to=2020-01-31");
  await inspect(page, "report-not-known");

  await t.test("its menus fit a phone", async () => {
    await page.goto("/-/statistics");
    await page.setViewportSize(phone);
    for (const menu of [".days", ".downloads"]) {
      await page.locator(`${menu} summary`).click();
      const box = await page.locator(`${menu} > div`).boundingBox();
      assert.ok(box && box.x >= 0 && box.x + box.width <= phone.width, `${menu} leaves the screen`);
      await inspect(page, `report-menu-${menu.slice(1)}`);
      await page.locator(`${menu} summary`).click();
      await page.setViewportSize(phone);
    }
  });

  const reader = await open(t, { timezoneId: "Asia/Tokyo" });
  await reader.goto(ofLink);
  await inspect(reader, "public-report-of-link");
  await reader.goto(ofAll);
  await press(reader, "7 days", "link");
  await inspect(reader, "public-report");
  assert.deepEqual(await reader.locator(".top-links .name, .score").allInnerTexts(), topLinks);
  const limited = "https://chat.example.net/join/7f3a91";
  assert.ok(file.includes(limited));
  assert.equal(await download(reader, "Top links"), file.replace(limited, ""));
  await reader.locator(".chart").hover();
  await reader.locator(".tip", { hasText: "clicks" }).waitFor();
  assert.deepEqual(await reader.context().cookies(), []);

  await page.goto("/-/report-links");
  await page.getByRole("button", { name: "Revoke Spring campaign" }).click();
  await press(page, "Revoke");
  await reader.reload();
  await reader.getByText("has expired or was withdrawn").waitFor();
  await inspect(reader, "public-report-revoked");
});

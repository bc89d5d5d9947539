// What a visitor meets, with the dashboard on links.test and the team's links on go.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch } from "./launch.js";
import { inspect, press, sample } from "./rig.js";

const wiki = process.env.WIKI ?? "";
const node = new URL(sample.url).host;
const rules = `MAP go ${node}, MAP links.test ${node}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`;
const browser = await launch({ chromiumArgs: [`--host-resolver-rules=${rules}`] });
after(() => browser.close());

/** @param {import("playwright-core").Page} page */
async function enterKey(page) {
  await page.getByLabel("API key").fill(sample.memberKey);
  await press(page, "Sign in");
}

test("one sign-in opens staff-only links", async () => {
  const page = await browser.newPage();
  await page.goto("http://go/wiki/Onboarding?day=1");
  await inspect(page, "visitor-sign-in");
  await enterKey(page);
  assert.equal(page.url(), `${wiki}/pages/Onboarding?day=1`);

  await page.goto("http://go/wiki-pay/2031");
  await page.getByLabel("Password").fill("right");
  await press(page, "Continue");
  assert.equal(page.url(), `${wiki}/pay/2031`);

  await page.goto("http://go/wiki+");
  await inspect(page, "visitor-preview");
  await press(page, "Open the link", "link");
  assert.equal(page.url(), `${wiki}/pages`);

  await page.goto("http://links.test/-/find?q=wiki+Travel");
  assert.equal(page.url(), `${wiki}/pages/Travel`);
});

test("a missing link is made where it was missed", async () => {
  const page = await browser.newPage();
  await page.goto("http://go/wik");
  await inspect(page, "visitor-stranger");
  await press(page, "Sign in", "link");
  await enterKey(page);
  await page.getByRole("link", { name: "go/wiki", exact: true }).waitFor();
  await inspect(page, "visitor-missing");

  await page.getByLabel("Destination").fill(`${wiki}/new`);
  await press(page, "Create link");
  await page.goto("http://go/wik");
  assert.equal(page.url(), `${wiki}/new`);

  const answer = await page.goto("http://links.test/lunch");
  assert.deepEqual([answer?.status(), page.url()], [404, "http://links.test/lunch"]);
  await inspect(page, "visitor-missing-alone");
});

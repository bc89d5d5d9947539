import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { base, createLink, url, visit } from "./server.js";

test("the playground shortens, explains and listens, and loads nothing from elsewhere", { timeout: 120_000 }, async (t) => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1360, height: 760 } });
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => request.url() !== url && problems.push("loaded " + request.url()));
  const response = page.locator("#response");
  const photograph = (/** @type {string} */ name) => process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });

  await page.goto(url);
  await page.getByLabel("API key").fill(process.env.LINKFOLD_KEY ?? "");
  await page.getByRole("button", { name: "Run" }).click();
  await response.getByText(base + "/-/qr/").waitFor();
  await page.getByRole("button", { name: "Mutation" }).click();
  await page.getByRole("button", { name: "CreateLinkInput" }).first().click();
  await page.getByText("Make visitors type this first.").waitFor();
  await photograph("playground");

  for (const [example, field] of [["List links", "endCursor"], ["Clicks by day", "referrers"]]) {
    await page.getByLabel("Examples").selectOption(example);
    await page.keyboard.press("Control+Enter");
    await response.getByText(`"${field}":`).waitFor();
  }

  await page.getByLabel("Operation").fill(`{ links(filter: {tag: "}"}) { nodes { sh`);
  await page.keyboard.press("Control+Space");
  assert.match(await page.getByLabel("Operation").inputValue(), /nodes { shortUrl$/);

  const { id, shortUrl } = await createLink({ url: "https://example.com/live" });
  await page.getByLabel("Examples").selectOption("Watch clicks");
  await page.getByLabel("Variables").fill(JSON.stringify({ ids: [id] }));
  await page.getByRole("button", { name: "Run" }).click();
  await page.getByText("Listening").waitFor();
  await visit(shortUrl);
  await response.getByText(shortUrl).waitFor();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.getByLabel("Operation").press("End");
  await photograph("playground-dark");
  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByText("Stopped").waitFor();
  await page.setViewportSize({ width: 390, height: 800 });
  await photograph("playground-phone");
  assert.deepEqual(problems, []);
});

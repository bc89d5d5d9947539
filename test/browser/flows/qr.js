import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { createLink, open, sample, signIn } from "../rig.js";

test("a QR code's preview follows its style", async (t) => {
  const address = await createLink({ alias: "flyer", url: "https://example.com/flyer" });
  const page = await open(t);
  await signIn(page, sample.adminKey);
  await page.goto(`${address}/qr`);
  const color = page.getByLabel("Colour", { exact: true });

  await t.test("a mistake shows beside its field, which keeps the focus", async () => {
    await color.fill("EEE");
    await page.getByText("too close to scan").waitFor();
    assert.equal(await page.locator("img.qr-picture").count(), 0);
    assert.equal(await page.locator("#color[aria-invalid]:focus").count(), 1);
    assert.equal(await page.getByLabel("Pick: Colour").inputValue(), "#eeeeee");
  });

  await t.test("a picked colour is drawn, and survives a reload", async () => {
    await page.getByLabel("Pick: Colour").fill("#003366");
    await page.locator("img.qr-picture[src*='color=003366']").waitFor();
    assert.equal(await page.locator("[aria-invalid], .mistake").count(), 0);
    await page.reload();
    assert.equal(await color.inputValue(), "#003366");
  });

  await t.test("a download has what was typed a moment ago", async () => {
    await page.getByLabel("Background", { exact: true }).fill("ffe");
    const button = page.getByRole("button", { name: "Download SVG" });
    const [file] = await Promise.all([page.waitForEvent("download"), button.click()]);
    assert.equal(file.suggestedFilename(), "flyer.svg");
    assert.match(await readFile(await file.path(), "utf8"), /fill="#ffffee".*fill="#003366"/);
  });
});

// What the import page does with files that change, and with buttons that are pressed again.
import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { inspect, open, sample, signIn, visit } from "./rig.js";

/** @param {import("node:test").TestContext} t */
async function openImport(t) {
  const folder = await mkdtemp(join(tmpdir(), "linkfold-import-"));
  t.after(() => rm(folder, { recursive: true }));
  const page = await open(t);
  await signIn(page, sample.memberKey);
  await page.goto("/-/transfer");
  return {
    page,
    path: join(folder, "links.csv"),
    chooser: page.locator("#import [type=file]"),
    importButton: page.getByRole("button", { name: "Import", exact: true }),
  };
}

test("a file that is mended after its dry run is asked for again", async (t) => {
  const { page, path, chooser, importButton } = await openImport(t);
  await writeFile(path, "url,code\nno address,mended\n");
  await chooser.setInputFiles(path);
  await page.getByRole("button", { name: "Dry run" }).click();
  await page.getByText("1 cannot be imported").waitFor();

  await writeFile(path, "url,code\nhttps://example.com/mended,mended\n");
  await importButton.click();
  await page.getByText("Choose the file again").waitFor();
  assert.equal(await page.getByText("1 cannot be imported").count(), 0);

  await chooser.setInputFiles(path);
  await importButton.click();
  await page.getByText("1 link created").waitFor();
});

test("the results are those of the file that was imported", async (t) => {
  const { page, path, chooser, importButton } = await openImport(t);
  await writeFile(path, "url,code\nhttps://example.com/first,first-file\n");
  await chooser.setInputFiles(path);
  await importButton.click();
  await page.getByText("1 link created").waitFor();

  await writeFile(path, "url,code\nhttps://example.com/second,second-file\n");
  await chooser.setInputFiles(path);
  const button = page.getByRole("button", { name: "Download the results" });
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  assert.match(await readFile(await download.path(), "utf8"), /,first-file,http.*\/first-file,\n$/);
  assert.equal((await visit("second-file")).status, 404);
});

test("only its own button agrees to a loss", async (t) => {
  const { page, path, chooser, importButton } = await openImport(t);
  await writeFile(path, "shortCode,longUrl\nagreed,https://example.com/agreed\n");
  await chooser.setInputFiles(path);
  await importButton.click();
  await page.getByText("arrive open").waitFor();
  await inspect(page, "transfer-held");
  const answered = page.waitForResponse((response) => response.request().method() === "POST");
  await importButton.click();
  await answered;
  assert.equal((await visit("agreed")).status, 404);

  await page.getByRole("button", { name: "Import anyway" }).click();
  await page.getByText("1 link created").waitFor();
  assert.equal((await visit("agreed")).status, 302);
});

test("an update shows its changes before it makes them", async (t) => {
  const { page, path, chooser, importButton } = await openImport(t);
  await writeFile(path, "url,code,title\nhttps://example.com/sael,corrected,Sale\nhttps://example.com/b,left,\n");
  await chooser.setInputFiles(path);
  await importButton.click();
  await page.getByText("2 links created").waitFor();

  await writeFile(path, "url,code,title,UTM Campaign\nhttps://example.com/sale,corrected,,autumn mail\n,left,,\n");
  await chooser.setInputFiles(path);
  await page.getByLabel("Update existing links").check();
  await page.getByLabel("Tags for every link").fill("autumn");
  await importButton.click();
  await page.getByText("2 links would be updated").waitFor();
  await inspect(page, "transfer-update");
  assert.equal((await visit("corrected")).headers.get("Location"), "https://example.com/sael");

  await page.getByRole("button", { name: "Make these changes" }).click();
  await page.getByText("2 links updated").waitFor();
  const location = (await visit("corrected")).headers.get("Location");
  assert.equal(location, "https://example.com/sale?utm_campaign=autumn+mail");
});

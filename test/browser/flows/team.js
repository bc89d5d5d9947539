import assert from "node:assert/strict";
import { test } from "node:test";
import { open, phone, press, sample, signIn, visit } from "../rig.js";

/** @param {string} path */
const destinationOf = async (path) => (await visit(path)).headers.get("Location");

test("a link that a team shares", async (t) => {
  const owner = await open(t);
  await signIn(owner, sample.colleagueKey);

  await t.test("a placeholder brings the offer, and one press shares", async () => {
    await owner.getByLabel("Long URL").fill("https://issues.example.com/browse/%s");
    await press(owner, "Options");
    await owner.getByLabel("Alias").fill("eng/issue.v2");
    await press(owner, "Create link");
    await press(owner, "Forward the path");
    assert.equal(await destinationOf("eng/issue.v2/ABC-123"), "https://issues.example.com/browse/ABC-123");
    await owner.getByRole("button", { name: "Share with the team" }).focus();
    await Promise.all([owner.waitForEvent("load"), owner.keyboard.press("Enter")]);
    await owner.getByRole("button", { name: "Stop sharing" }).waitFor();
    await owner.getByLabel("More actions").click();
    await press(owner, "Let the team edit");
  });

  await t.test("a colleague finds and edits it on a phone, without script", async (t) => {
    const colleague = await open(t, { viewport: phone, javaScriptEnabled: false });
    await signIn(colleague, sample.memberKey);
    await colleague.getByRole("button", { name: "Menu" }).click();
    await press(colleague, "Team directory", "link");
    await colleague.getByRole("searchbox").fill("issue");
    await Promise.all([colleague.waitForEvent("load"), colleague.keyboard.press("Enter")]);
    await press(colleague, "go.example.com/eng/issue.v2", "link");
    await press(colleague, "Edit", "link");
    await colleague.getByLabel("Destination").fill("https://tracker.example.com/{*}");
    await press(colleague, "Save");
    assert.equal(await destinationOf("eng/issue.v2/7"), "https://tracker.example.com/7");
  });

  await t.test("the owner sees the edit, and puts the destination back", async () => {
    await owner.getByRole("link", { name: "tracker.example.com/{*}" }).waitFor();
    await press(owner, "History", "link");
    await press(owner, "Put back issues.example.com/browse/%s");
    assert.equal(await destinationOf("eng/issue.v2/7"), "https://issues.example.com/browse/7");
  });

  await t.test("giving a private link away asks first, and ends on the list", async () => {
    await owner.setViewportSize(phone);
    await press(owner, "Stop sharing");
    await owner.getByLabel("More actions").click();
    const item = await owner.getByRole("link", { name: "Give away" }).boundingBox();
    assert.ok(item && item.x >= 0, "the menu opens off the screen");
    await press(owner, "Give away", "link");
    await owner.getByRole("searchbox").fill("edit");
    await press(owner, "Search");
    await owner.getByRole("button", { name: "Give to editor" }).click();
    await press(owner, "Give");
    await owner.getByText("Gave /eng/issue.v2 to editor").waitFor();
    await owner.getByText("No links yet").waitFor();
  });
});

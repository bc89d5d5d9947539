// The browser, the steps that tests share, and the checks that every page must pass.
import assert from "node:assert/strict";
import { after } from "node:test";
import axe from "axe-core";
import { isFirefox, launch } from "./launch.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * @type {{ url: string, adminKey: string, memberKey: string, colleagueKey: string, loginToken: string,
 *   adminLoginToken: string, links: Record<string, string>, users: Record<string, number> }}
 */
export const sample = JSON.parse(process.env.SAMPLE ?? "");

export const desktop = { width: 1360, height: 860 };
export const phone = { width: 375, height: 740 };

const sharedBrowser = await launch();
after(() => sharedBrowser.close());

/**
 * Opens a fresh profile for one test. The test fails on a script error, a breach of the content policy, a missing
 * file, or a request to any other host.
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").BrowserContextOptions} [options]
 * @param {import("playwright-core").Browser} [browser]
 */
export async function open(t, options, browser = sharedBrowser) {
  const baseURL = options?.baseURL ?? sample.url;
  const context = await browser.newContext({
    baseURL, viewport: desktop, timezoneId: "America/New_York", reducedMotion: "reduce",
    permissions: isFirefox ? [] : ["clipboard-read", "clipboard-write"], ...options,
  });
  // On a slow machine, a page may wait a minute before it asks for new figures.
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    // The policy's refusals are logged as errors. So is a page's own status, which tests provoke.
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) {
      faults.push(message.text());
    }
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(baseURL) && !request.url().startsWith("data:")) {
      faults.push(`requested ${request.url()}`);
    }
  });
  page.on("response", (response) => {
    const isFile = ["script", "stylesheet", "image"].includes(response.request().resourceType());
    if (isFile && response.status() >= 400) faults.push(`${response.url()} answered ${response.status()}`);
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/**
 * Presses a button or link, and waits for the page that it leads to.
 * @param {Page} page
 * @param {string} name
 * @param {"button" | "link"} [role]
 */
export async function press(page, name, role = "button") {
  await Promise.all([page.waitForEvent("load"), page.getByRole(role, { name, exact: true }).last().click()]);
}

/**
 * @param {Page} page
 * @param {string} key
 */
export async function signIn(page, key) {
  await page.goto("/-/");
  await page.getByLabel("API key").fill(key);
  await press(page, "Sign in");
}

/**
 * Opens a short link as a person would, without following it.
 * @param {string} code
 * @param {Record<string, string>} [headers]
 * @param {URLSearchParams} [form] is posted, as by a button on the link's page
 */
export function visit(code, headers, form) {
  const agent = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
  return fetch(`${sample.url}/${code}`, {
    method: form ? "POST" : "GET", body: form, redirect: "manual", headers: { "User-Agent": agent, ...headers },
  });
}

/**
 * Asks the API, as the admin unless a key is given.
 * @template Data
 * @param {string} query
 * @param {object} [variables]
 * @returns {Promise<Data>}
 */
export async function ask(query, variables, key = sample.adminKey) {
  const response = await fetch(`${sample.url}/graphql`, {
    method: "POST",
    headers: { "Authorization": `Bearer ${key}`, "Content-Type": "application/json" },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = await response.json();
  assert.equal(errors, undefined);
  return data;
}

/**
 * Makes a link as the admin.
 * @param {{ alias: string, url: string, title?: string, tags?: string[], maxClicks?: number, password?: string,
 *   sharing?: string, forwardPath?: boolean, signInRequired?: boolean }} input
 * @returns {Promise<string>} the address of its page
 */
export async function createLink(input) {
  /** @type {{ createLink: { link: { id: string } } }} */
  const data = await ask("mutation($input: CreateLinkInput!) { createLink(input: $input) { link { id } } }", { input });
  return `/-/links/${data.createLink.link.id}`;
}

/**
 * Fails on a serious axe finding in either theme, or if the page is wider than a desktop or a phone.
 * @param {Page} page
 * @param {string} name
 */
export async function inspect(page, name) {
  await page.evaluate(axe.source);
  // Each theme is checked on one screen, which covers both themes and both layouts in two runs.
  for (const [colorScheme, viewport] of /** @type {const} */ ([["dark", phone], ["light", desktop]])) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    const { violations, width } = await page.evaluate(async () => {
      const checker = /** @type {typeof axe} */ (Reflect.get(window, "axe"));
      const { violations } = await checker.run({ resultTypes: ["violations"], preload: false });
      return { violations, width: document.documentElement.scrollWidth };
    });
    if (process.env.LINKFOLD_SCREENSHOTS) {
      const path = `${process.env.LINKFOLD_SCREENSHOTS}/${name}-${colorScheme}.png`;
      await page.screenshot({ path, fullPage: true, caret: "initial" });
    }
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    assert.deepEqual(serious, [], `${name}, ${colorScheme}`);
    assert.ok(width <= viewport.width, `${name} is ${width} wide on a screen of ${viewport.width}`);
  }
}

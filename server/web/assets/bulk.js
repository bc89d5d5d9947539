// The pages that change many links: the question before, and the steps of a change that takes long.
import { all, announce } from "./page.js";

// The list has kept its selection in the browser's history, so leaving the question goes back there if it can.
for (const link of all("[data-back]", HTMLAnchorElement)) {
  link.addEventListener("click", (event) => {
    const cameFromList = document.referrer.split("?")[0] === link.href.split("?")[0] && history.length > 1;
    if (!cameFromList || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.back();
  });
}

// A step can take a quarter of a minute. The button stays in service, since a form is safe to send twice.
for (const form of all("[data-busy]", HTMLFormElement)) {
  form.addEventListener("submit", ({ submitter }) => submitter?.setAttribute("aria-busy", "true"));
  window.addEventListener("pageshow", () => form.querySelector("[aria-busy]")?.removeAttribute("aria-busy"));
}

/**
 * Takes one step, and then loads the page that shows where the change stands. That page adds nothing to the history.
 * @param {HTMLFormElement} form
 */
async function takeStep(form) {
  const [stop] = all("a", HTMLAnchorElement, form);
  const [button] = all("button", HTMLButtonElement, form);
  if (!button) return;
  const underWay = new AbortController();
  let next = location.href;
  // A step cannot be called off, so the result is shown only once it has ended.
  stop.addEventListener("click", (event) => {
    event.preventDefault();
    next = stop.href;
    stop.textContent = "Stopping after this step…";
  }, { signal: underWay.signal });
  window.addEventListener("pagehide", () => underWay.abort());
  button.hidden = true;
  stop.focus();
  const body = new URLSearchParams(all("input", HTMLInputElement, form).map(({ name, value }) => [name, value]));
  const request = fetch(form.action, { method: "POST", body, redirect: "manual", signal: underWay.signal });
  const response = await request.catch(() => undefined);
  if (response?.type === "opaqueredirect") return location.replace(next);
  underWay.abort();
  button.hidden = false;
  stop.textContent = "Stop here";
  announce("The change is paused. Press Continue to go on.");
}

// Someone who returns with the Back button may have stopped the change on purpose.
const [navigation] = performance.getEntriesByType("navigation");
const cameBack = navigation instanceof PerformanceNavigationTiming && navigation.type === "back_forward";
if (!cameBack) all("[data-steps]", HTMLFormElement).forEach(takeStep);

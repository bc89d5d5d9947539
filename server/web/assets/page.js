/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T[]} the matches that are of the type
 */
export function all(selector, type, root = document) {
  return [...root.querySelectorAll(selector)].flatMap((element) => (element instanceof type ? [element] : []));
}

const toast = document.querySelector(".toast");
let timer = 0;

/**
 * Shows a message for a few seconds, and has screen readers say it.
 * @param {string} message
 */
export function announce(message) {
  if (!toast) return;
  toast.textContent = message;
  window.clearTimeout(timer);
  timer = window.setTimeout(() => toast.replaceChildren(), 4000);
}

// The server's own message is on the page already, and must leave too.
if (toast?.textContent) announce(toast.textContent);

/**
 * Fails on anything but the answer itself, such as a redirect to the sign-in page.
 * @param {string} address
 */
export async function fetchText(address) {
  const response = await fetch(address, { redirect: "error" });
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  return response.text();
}

/** @param {string} html */
export function parsePage(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

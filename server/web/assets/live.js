// Keeps counts current. An element with data-live names the address to ask; each data-count within shows one answer.
import { followChart } from "./chart.js";
import { all, fetchText, parsePage } from "./page.js";

const pause = 2000;
const numbers = new Intl.NumberFormat("en-US");

/**
 * @param {HTMLElement} region
 * @returns {Promise<boolean>} whether a count moved
 */
async function updateCounts(region) {
  /** @type {Record<string, number | undefined>} */
  const counts = JSON.parse(await fetchText(region.dataset.live ?? ""));
  let moved = false;
  for (const element of all("[data-count]", HTMLElement, region)) {
    const count = counts[element.dataset.count ?? ""];
    if (count === undefined || numbers.format(count) === element.textContent) continue;
    element.textContent = numbers.format(count);
    element.nextElementSibling?.replaceChildren(count === 1 ? "click" : "clicks");
    element.animate({ opacity: [0.2, 1] }, 600);
    moved = true;
  }
  return moved;
}

/**
 * Takes the charts from a fresh copy of the page. One that is being read is left alone.
 * @param {HTMLElement} region
 * @returns {Promise<boolean>} whether all are current
 */
async function updateCharts(region) {
  const idle = () => !region.querySelector("[data-redraw]:focus-within, [data-redraw] :is([open], [data-at])");
  if (!region.querySelector("[data-redraw]")) return true;
  if (!idle()) return false;
  const fresh = all("[data-redraw]", HTMLElement, parsePage(await fetchText(location.href)));
  const stale = all("[data-redraw]", HTMLElement, region);
  if (!idle() || fresh.length !== stale.length) return false;
  stale.forEach((element, i) => element.replaceWith(fresh[i]));
  all(".chart", HTMLElement, region).forEach(followChart);
  return true;
}

/** @param {HTMLElement} region */
async function follow(region) {
  let behind = false;
  for (let wait = pause; ; ) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (document.hidden) continue;
    const start = performance.now();
    try {
      if ((await updateCounts(region)) || behind) behind = !(await updateCharts(region));
      // An open tab takes at most a twentieth of the time of a server that is slow to answer.
      wait = Math.max(pause, 20 * (performance.now() - start));
      delete region.dataset.offline;
    } catch {
      wait = Math.min(2 * wait, 60_000);
      region.dataset.offline = "";
    }
  }
}

all("[data-live]", HTMLElement).forEach(follow);

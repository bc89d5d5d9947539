// Selecting rows in a list of links. The boxes and the bar work without script. This adds ranges, the count, keys, and
// a selection that outlasts a reload or the Back button.
import { all, fetchText } from "./page.js";

const [bar] = all("#selection", HTMLFormElement);
const [pageBox] = all("#select-page", HTMLInputElement);
const [allBox] = all("#select-all", HTMLInputElement);

/** A live update may take a row away, so the rows are looked up each time. */
const rowBoxes = () => all(".pick input", HTMLInputElement);

/** @type {HTMLInputElement | undefined} where a range starts */
let anchor;
/** @type {string | undefined} how many links match, once the server has said */
let matching;
/** Browsers differ in whether the click that the space bar causes knows of Shift. */
let spaceHadShift = false;

/** Brings the page's box and the bar in line with the rows. */
function show() {
  const rows = rowBoxes();
  const checked = rows.filter((box) => box.checked);
  pageBox.checked = checked.length > 0 && checked.length === rows.length;
  pageBox.indeterminate = checked.length > 0 && !pageBox.checked;
  if (allBox && checked.length < rows.length) allBox.checked = false;

  const everything = matching ? `All ${matching} that match` : "All that match";
  const [status] = all("[role=status]", HTMLElement, bar);
  const text = allBox?.checked ? everything : `${checked.length} selected`;
  if (status.textContent !== text) status.textContent = text;
  for (const button of all("[data-needs]", HTMLButtonElement, bar)) {
    const isOpen = checked.some((box) => box.dataset.rights?.includes(button.dataset.needs ?? ""));
    button.disabled = !isOpen && !allBox?.checked;
  }
  // It is kept by ID, since rows move. "All that match" is not kept, since a page shown again matches other links.
  history.replaceState({ selected: allBox?.checked ? [] : checked.map((box) => box.value) }, "");
}

/** @param {boolean} checked */
function setPage(checked) {
  for (const box of rowBoxes()) box.checked = checked;
  show();
}

async function countMatching() {
  const query = new URLSearchParams({ all: "1" });
  for (const { name, value } of all("[type=hidden]", HTMLInputElement, bar)) query.set(name, value);
  /** @type {string[]} */
  const [count] = JSON.parse(await fetchText(`/-/live/count?${query}`).catch(() => "[]"));
  matching = count && Number(count).toLocaleString("en");
  show();
}

/**
 * @param {HTMLInputElement} box a row's box that has just changed
 * @param {boolean} asRange gives every row since the last one that was picked the same state
 */
function pick(box, asRange) {
  const rows = rowBoxes();
  if (asRange && anchor?.isConnected) {
    const [first, last] = [rows.indexOf(anchor), rows.indexOf(box)].sort((a, b) => a - b);
    for (const row of rows.slice(first, last + 1)) row.checked = box.checked;
  }
  anchor = box;
  show();
}

/** @param {KeyboardEvent} event */
function pressInBox(event) {
  const boxes = [pageBox, ...rowBoxes()];
  const box = event.target;
  if (!(box instanceof HTMLInputElement) || (!boxes.includes(box) && box !== allBox)) return;
  if (event.key === "Enter") {
    event.preventDefault();
    all("[data-needs]:enabled", HTMLButtonElement, bar)[0]?.focus();
  } else if (event.key === " " && box.closest(".pick")) {
    spaceHadShift = event.shiftKey;
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    const next = boxes[Math.max(boxes.indexOf(box), 0) + (event.key === "ArrowDown" ? 1 : -1)];
    next?.focus();
    if (!event.shiftKey || !next?.closest(".pick")) return;
    if (box.closest(".pick")) box.checked = true;
    next.checked = true;
    pick(next, false);
  }
}

/** @param {HTMLElement} list */
function watch(list) {
  // The rows speak for themselves now, and may be fewer than the page's box names.
  pageBox.removeAttribute("name");
  pageBox.addEventListener("change", () => setPage(pageBox.checked));
  allBox?.addEventListener("change", () => {
    setPage(allBox.checked);
    if (allBox.checked) void countMatching();
  });
  list.addEventListener("click", (event) => {
    const label = event.target instanceof Element ? event.target.closest(".pick") : null;
    if (!label) return;
    const [box] = all("input", HTMLInputElement, label);
    if (event.target !== box) {
      // With Shift, a click beside the box would select text and not reach the box.
      event.preventDefault();
      box.checked = !box.checked;
      box.focus();
    }
    pick(box, event.shiftKey || spaceHadShift);
    spaceHadShift = false;
  });
  // After Back, forms.js resets each form that is not posted, and the selection must outlast that.
  bar.addEventListener("reset", (event) => event.preventDefault());
  bar.querySelector("[type=reset]")?.addEventListener("click", clear);
  document.addEventListener("keydown", pressInBox);
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select");
    if (event.key === "Escape" && !isTyping && !document.querySelector(".menu[open], dialog[open]")) clear();
  }, { capture: true });
  new MutationObserver(show).observe(list, { childList: true });

  /** @type {string[]} */
  const selected = history.state?.selected ?? [];
  for (const box of rowBoxes()) box.checked = selected.includes(box.value);
  show();
}

/** The bar goes away with the selection, so it gives up the focus first. */
function clear() {
  if (bar.contains(document.activeElement)) (anchor?.isConnected ? anchor : pageBox).focus({ preventScroll: true });
  setPage(false);
}

if (bar) all(".links", HTMLElement).forEach(watch);

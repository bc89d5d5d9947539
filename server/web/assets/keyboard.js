// Shortcuts, and menus that close when attention moves on.
import { all } from "./page.js";

const openMenus = () => all(".menu[open]", HTMLDetailsElement);

/** @param {Event} event */
function closeOtherMenus({ target }) {
  for (const menu of openMenus()) {
    if (target instanceof Node && !menu.contains(target)) menu.open = false;
  }
}
document.addEventListener("pointerdown", closeOtherMenus);
document.addEventListener("focusin", closeOtherMenus);

/** @param {Event} event */
const isTyping = ({ target }) =>
  target instanceof Element && target.matches("input:not([type=checkbox]), textarea, select");

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    for (const menu of openMenus()) {
      menu.open = false;
      menu.querySelector("summary")?.focus();
    }
  } else if (event.key === "/" && !isTyping(event) && !event.ctrlKey && !event.metaKey) {
    for (const search of all(".search input", HTMLInputElement)) {
      event.preventDefault();
      search.select();
    }
  }
});

// Pasting anywhere on the list of links fills the box that shortens.
document.addEventListener("paste", (event) => {
  const [box] = all(".shorten input[name=url]", HTMLInputElement);
  if (!box || !event.clipboardData || isTyping(event)) return;
  // Firefox would not paste into a field that got the focus this late. A field drops line breaks, joining two URLs.
  event.preventDefault();
  box.value = event.clipboardData.getData("text/plain").trim().replace(/[\r\n]+/g, " ");
  box.focus();
});

// Suggests tags as they are typed. In a field of several, it completes the last. data-tags names another source.
import { all, fetchText } from "./page.js";

/**
 * Writes a tag as a line of tags holds it.
 * @param {string} tag
 */
const quoted = (tag) => (/[,"]/.test(tag) ? `"${tag.replaceAll('"', '""')}"` : tag);

for (const input of all("input[name=tag], input[name=tags]", HTMLInputElement)) {
  const list = document.body.appendChild(document.createElement("datalist"));
  list.id = `${input.name}-suggestions`;
  input.setAttribute("list", list.id);
  const source = input.dataset.tags ?? "/-/live/tags";
  let timer = 0;

  async function suggest() {
    const typed = input.value;
    const several = input.name === "tags";
    const earlier = several ? (typed.match(/^.*,\s*/)?.[0] ?? "") : "";
    const prefix = encodeURIComponent(typed.slice(earlier.length));
    /** @type {string[]} */
    const tags = JSON.parse(await fetchText(`${source}?prefix=${prefix}`).catch(() => "[]"));
    if (input.value !== typed) return;
    list.replaceChildren(...tags.map((tag) => new Option("", earlier + (several ? quoted(tag) : tag))));
  }
  input.addEventListener("focus", suggest);
  input.addEventListener("input", (event) => {
    window.clearTimeout(timer);
    timer = window.setTimeout(suggest, 150);
    const picked = !(event instanceof InputEvent) || event.inputType === "insertReplacementText";
    if (picked && input.closest("[data-filter]")) input.form?.requestSubmit();
  });
}

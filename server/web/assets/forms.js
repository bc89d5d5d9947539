import { all } from "./page.js";

// A filter applies as soon as it is chosen.
for (const select of all("[data-filter] select", HTMLSelectElement)) {
  select.addEventListener("change", () => select.form?.requestSubmit());
}

// A button with data-confirm asks before its form is sent.
for (const dialog of all("#confirm", HTMLDialogElement)) {
  /** @type {HTMLButtonElement | undefined} */
  let asking;
  for (const button of all("[data-confirm]", HTMLButtonElement)) {
    button.addEventListener("click", (event) => {
      event.preventDefault();
      if (!button.form?.reportValidity()) return;
      asking = button;
      const texts = { h2: button.dataset.confirm, p: button.dataset.consequence, "[value=yes]": button.textContent };
      for (const [selector, text] of Object.entries(texts)) {
        dialog.querySelector(selector)?.replaceChildren(text ?? "");
      }
      dialog.returnValue = "";
      dialog.showModal();
    });
  }
  dialog.addEventListener("close", () => {
    if (dialog.returnValue === "yes") asking?.form?.requestSubmit(asking);
  });
}

// A page that answers a POST takes the address of its form, so that reloading sends nothing again.
const { address } = document.documentElement.dataset;
if (address) history.replaceState(null, "", address);

all("[aria-invalid]", HTMLElement)[0]?.focus();

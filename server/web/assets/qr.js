// Gives each colour a picker, and redraws a QR code's preview as its style changes. The server checks the style.
import { merge } from "./merge.js";
import { all, announce, parsePage } from "./page.js";

// The preview waits for a pause of this many milliseconds, so that half a colour is not shown as a mistake.
const typingPause = 350;

for (const pair of all(".color", HTMLElement)) {
  const [picker, typed] = all("input", HTMLInputElement, pair);
  const showTyped = () => {
    const digits = typed.value.trim().match(/^#?([\da-f]{3}|[\da-f]{6})$/i)?.[1];
    if (digits) picker.value = `#${digits.length === 3 ? digits.replace(/./g, "$&$&") : digits}`;
  };
  typed.addEventListener("input", showTyped);
  picker.addEventListener("input", () => (typed.value = picker.value));
  window.addEventListener("pageshow", showTyped);
  showTyped();
  picker.hidden = false;
}

/**
 * Gives the fields what the server said of them, and makes their values those that a reset returns to.
 * @param {HTMLFormElement} form
 * @param {HTMLFormElement} fresh
 */
function updateFields(form, fresh) {
  for (const field of all("input[id]", HTMLInputElement, form)) {
    const answered = fresh.querySelector(`#${field.id}`);
    for (const name of ["aria-invalid", "aria-describedby"]) {
      const value = answered?.getAttribute(name);
      if (value) field.setAttribute(name, value);
      else field.removeAttribute(name);
    }
    if (field.type === "checkbox") field.defaultChecked = field.checked;
    else field.defaultValue = field.value;
  }
  for (const option of all("option", HTMLOptionElement, form)) option.defaultSelected = option.selected;
}

for (const form of all("#qr-editor", HTMLFormElement)) {
  let timer = 0;
  let latest = new AbortController();

  const update = async () => {
    const { signal } = latest;
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
    const address = `${form.action}?${new URLSearchParams(fields)}`;
    // A mistake comes as a page too, so the status does not matter.
    const html = await fetch(address, { signal, redirect: "error" }).then((answer) => answer.text()).catch(() => "");
    if (signal.aborted) return;
    const [fresh] = all("#qr-editor", HTMLFormElement, parsePage(html));
    if (!fresh) {
      announce("The preview could not be updated. Press Update preview.");
      return;
    }
    updateFields(form, fresh);
    merge(form, fresh);
    history.replaceState(null, "", address);
  };

  form.addEventListener("input", () => {
    latest.abort();
    latest = new AbortController();
    window.clearTimeout(timer);
    timer = window.setTimeout(update, typingPause);
  });
}

// Sends an import in the background. The page can then show progress, and keeps the chosen file for the real run
// after a dry one. The server imports as it reads, so the upload's progress is close to the import's.
import { all, announce, parsePage } from "./page.js";

for (const form of all("#import", HTMLFormElement)) {
  const [file] = all("[type=file]", HTMLInputElement, form);
  const [progress] = all("progress", HTMLProgressElement, form);
  const [drop] = all(".drop", HTMLElement, form);

  drop.addEventListener("dragover", (event) => {
    event.preventDefault();
    drop.dataset.over = "";
  });
  drop.addEventListener("dragleave", () => delete drop.dataset.over);
  drop.addEventListener("drop", (event) => {
    event.preventDefault();
    delete drop.dataset.over;
    if (event.dataTransfer?.files.length) file.files = event.dataTransfer.files;
  });

  /** @param {boolean} busy */
  const setBusy = (busy) => {
    progress.hidden = !busy;
    progress.removeAttribute("value");
    for (const button of all("button", HTMLButtonElement, form)) button.disabled = busy;
  };

  form.addEventListener("submit", (event) => {
    const button = event.submitter;
    // The button outside the form asks for a download, which the browser does best.
    if (!(button instanceof HTMLButtonElement) || !form.contains(button)) return;
    event.preventDefault();
    const request = new XMLHttpRequest();
    request.upload.addEventListener("progress", ({ loaded, total }) => {
      if (loaded < total) progress.value = loaded / total;
      else progress.removeAttribute("value");
    });
    request.addEventListener("loadend", () => {
      setBusy(false);
      const outcome = parsePage(request.responseText).getElementById("outcome");
      if (!outcome) return announce("The import broke off. Reload and import the file again: nothing is made twice.");
      document.getElementById("outcome")?.replaceWith(outcome);
      outcome.focus();
    });
    request.open("POST", button.formAction);
    request.send(new FormData(form));
    setBusy(true);
  });
}

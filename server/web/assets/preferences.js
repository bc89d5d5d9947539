// The time zone and the theme go into cookies, so that the server renders with them.
import { all } from "./page.js";

const root = document.documentElement;

/**
 * @param {string} name
 * @param {string} value
 * @param {string} path
 */
function remember(name, value, path) {
  document.cookie = `${name}=${value}; path=${path}; max-age=31536000; samesite=lax`;
}

const zone = `linkfold_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
const known = () => document.cookie.split("; ").includes(zone);
if (!known()) {
  const [name, value] = zone.split("=");
  remember(name, value, "/-/");
  // With cookies refused, reloading would never end.
  if (known() && "reloadable" in root.dataset) location.reload();
}

const themes = all("[data-set-theme]", HTMLButtonElement);
for (const button of themes) {
  button.addEventListener("click", () => {
    // The page for a missing link is outside /-/. A cookie for that narrower path would be read first, so it must go.
    document.cookie = "linkfold_theme=; path=/-/; max-age=0";
    remember("linkfold_theme", button.value, "/");
    root.dataset.theme = button.value;
    for (const other of themes) other.ariaPressed = String(other === button);
  });
}

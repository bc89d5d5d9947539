// What people come to do. Each flow is written once, and runs in every browser.
import "./flows/forms.js";
import "./flows/links.js";
import "./flows/figures.js";
import "./flows/filters.js";
import "./flows/team.js";
import "./flows/qr.js";

// The server draws the chart. This reads out one point, chosen by pointer or arrow keys.
import { all } from "./page.js";

/** @typedef {{ label: string, clicks: string, x: number, y: number }} Point x and y are percentages. */

/** @param {HTMLElement} chart */
export function followChart(chart) {
  /** @type {Point[]} */
  const points = JSON.parse(chart.dataset.points ?? "[]");
  const [tip] = all(".tip", HTMLElement, chart);
  const last = points.length - 1;
  let at = last;

  /** @param {number} index */
  function show(index) {
    at = Math.max(0, Math.min(last, index));
    const { label, clicks, x, y } = points[at];
    chart.dataset.at = String(at);
    chart.querySelector(".cursor")?.setAttribute("x", `${x}%`);
    chart.querySelector(".cursor .dot")?.setAttribute("cy", `${y}%`);
    tip.children[0].textContent = label;
    tip.children[1].textContent = clicks;
    tip.style.left = `${x}%`;
    tip.style.translate = x > 50 ? "calc(-100% - 12px)" : "12px";
  }
  const hide = () => delete chart.dataset.at;

  /** @param {PointerEvent} event */
  function point({ clientX }) {
    const { left, width } = chart.getBoundingClientRect();
    show(Math.round(((clientX - left) / width) * last));
  }
  chart.addEventListener("pointerdown", point);
  chart.addEventListener("pointermove", point);
  chart.addEventListener("pointerleave", hide);
  chart.addEventListener("focus", () => show(at));
  chart.addEventListener("blur", hide);
  chart.addEventListener("keydown", (event) => {
    const index = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    show(index);
  });
}

all(".chart", HTMLElement).forEach(followChart);

// The small parts that both views use. Each tone has its own icon and words besides its colour.

import { html, svg } from "./dom.js";

const ring = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z";
const iconPaths = {
  gate: "M3.5 14.5v-13M3.5 2.5h9l-2 3 2 3h-9",
  failed: `${ring}M5.75 5.75l4.5 4.5M10.25 5.75l-4.5 4.5`,
  stalled: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  rolling: "M13.5 8a5.5 5.5 0 1 1-1.8-4.1M12 1.25v3h-3",
  paused: "M5.5 3.5v9M10.5 3.5v9",
  done: `${ring}M5.25 8.25l2 2 3.5-4`,
  tick: "M3.5 8.5l3 3 6-7",
  cross: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  group: "M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3.5 3.5",
  back: "M9.5 3.5L5 8l4.5 4.5",
};

/** @param {keyof typeof iconPaths} name */
export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("path", { d: iconPaths[name] }),
  );

/** @param {import("./words.js").Standing} standing */
export const badge = ({ tone, label }) =>
  html("span", { class: `badge ${tone}` }, icon(tone), label);

/**
 * @param {import("./words.js").Tone} tone
 * @param {string} title
 * @param {import("./dom.js").Child[]} children
 */
export const notice = (tone, title, ...children) =>
  html(
    "div",
    { class: `notice ${tone}` },
    icon(tone),
    html("div", {}, html("strong", {}, title), ...children),
  );

/**
 * @param {Canary | null} canary
 * @param {number} number The step's, counted from 1.
 */
export function stateOfStep(canary, number) {
  if (!canary || canary.awaitsStart) return "ahead";
  if (canary.finishing || number < canary.step) return "passed";
  return number === canary.step ? "present" : "ahead";
}

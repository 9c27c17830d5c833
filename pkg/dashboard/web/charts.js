// The drawings of a release. The canary is solid and stable is hatched, so neither needs its colour.

import { html, svg } from "./dom.js";
import { badge, icon, stateOfStep } from "./parts.js";
import {
  activityOf,
  count,
  followedPlanOf,
  holdOf,
  percent,
  sentence,
  sizeOf,
  standingOf,
} from "./words.js";

/**
 * @param {Explanation} e
 * @param {number} ageSeconds
 */
export function stepper(e, ageSeconds) {
  const canary = followedPlanOf(e);
  const steps = e.plan.map((step, index) => {
    const state = stateOfStep(canary, index + 1);
    const isAborted = state === "present" && canary?.state === "Aborted";
    const share = step.requestsPercent !== null && `${percent(step.requestsPercent)} of requests`;
    return html(
      "li",
      { class: state, "aria-current": state === "present" && "step" },
      html(
        "span",
        { class: "dot" },
        state === "passed" ? icon("tick") : isAborted ? icon("cross") : String(index + 1),
      ),
      html("b", {}, sizeOf(step)),
      html(
        "small",
        {},
        [step.size !== String(step.pods) && count(step.pods, "pod"), share, holdOf(step)]
          .filter(Boolean)
          .join(" · "),
      ),
      canary &&
        state !== "ahead" &&
        html("em", {}, state === "passed" ? "passed" : activityOf(canary, ageSeconds)),
    );
  });
  const end = html(
    "li",
    { class: canary?.finishing ? "present" : "ahead" },
    html("span", { class: "dot" }, icon("gate")),
    html("b", {}, "100%"),
    html("small", {}, count(e.replicas.desired, "pod")),
    canary?.finishing && html("em", {}, "finishing"),
  );
  return html("ol", { class: `stepper ${standingOf(e).tone}` }, steps, end);
}

/**
 * @param {Revision} revision
 * @param {string} side
 * @param {number} podsInSquare
 */
export function pods(revision, side, podsInSquare) {
  const drawn = Math.ceil(Math.max(revision.size, revision.available) / podsInSquare);
  const ready =
    revision.available >= revision.size ? drawn : Math.floor(revision.available / podsInSquare);
  return html(
    "div",
    { class: "pods", "aria-hidden": "true" },
    Array.from({ length: drawn }, (_, index) =>
      html("i", { class: index < ready ? side : "unready" }),
    ),
  );
}

/**
 * @param {string} side
 * @param {number} share From 0 to 100.
 */
const bar = (side, share) => html("i", { class: side, "data-width": share.toFixed(2) });

/** @param {number} share The canary's, from 0 to 100. */
export function shareBar(share) {
  return html(
    "div",
    { class: "share" },
    html(
      "div",
      { class: "legend" },
      html("span", {}, html("b", {}, percent(share)), " canary"),
      html("span", {}, html("b", {}, percent(100 - share)), " stable"),
    ),
    html(
      "div",
      { class: "split", "aria-hidden": "true" },
      share > 0 && bar("canary", share),
      share < 100 && bar("stable", 100 - share),
    ),
  );
}

/** @type {Record<string, import("./words.js").Standing>} */
const checkStandings = {
  passing: { tone: "done", label: "Passing" },
  failed: { tone: "failed", label: "Failed" },
  outage: { tone: "stalled", label: "Outage" },
  undecided: { tone: "rolling", label: "Undecided" },
};

/**
 * The caption has the value of any limit but a multiple.
 * @param {Check} check
 */
function limitText({ limit, bound, kind }) {
  if (!limit.endsWith("x") || bound === null) return "limit";
  return `limit ${Number((kind === "ratio" ? 100 * bound : bound).toPrecision(3))}${kind === "ratio" ? "%" : ""}`;
}

/** @param {Check} check */
export function checkChart(check) {
  const values = [0, check.bound ?? 0, check.canary.result ?? 0, check.stable.result ?? 0];
  const least = Math.min(...values);
  // The room to the right shows that a bar has not reached the limit.
  const span = (Math.max(...values) - least) * 1.1 || 1;
  /** @param {number} value */
  const position = (value) => ((value - least) / span) * 100;
  const limit = check.bound === null ? undefined : position(check.bound);

  /** @param {"canary" | "stable"} side */
  const line = (side) => [
    html("dt", {}, side === "canary" ? "Canary" : "Stable"),
    html(
      "dd",
      { class: "gauge", "aria-hidden": "true" },
      check[side].result !== null && bar(side, position(check[side].result)),
      limit !== undefined &&
        svg(
          "svg",
          {},
          svg("line", { x1: `${limit}%`, x2: `${limit}%`, y1: 0, y2: "100%" }),
          side === "canary" &&
            svg(
              "text",
              { x: `${limit}%`, y: -3, "text-anchor": limit < 8 ? "start" : "middle" },
              limitText(check),
            ),
        ),
    ),
    html("dd", {}, check[side].text),
  ];
  return html(
    "figure",
    { class: "check" },
    html(
      "figcaption",
      {},
      html("code", {}, check.limit),
      badge(checkStandings[check.standing] ?? { tone: "paused", label: "No data" }),
    ),
    html("dl", {}, line("canary"), line("stable")),
    check.message !== check.standing && html("p", { class: "muted" }, sentence(check.message)),
  );
}

// The cards on the page of one release. One that has nothing to show returns no element.

import { addressOf } from "./address.js";
import { checkChart, pods, shareBar } from "./charts.js";
import { html } from "./dom.js";
import { badge } from "./parts.js";
import {
  imageChangesOf,
  percent,
  placeOf,
  sentence,
  settingOf,
  stableOf,
  standingOf,
} from "./words.js";

/** @typedef {import("./dom.js").Child} Child */

const mostSquares = 60;

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const card = (title, ...children) =>
  html(
    "section",
    { class: "card panel", "data-key": title, "aria-label": title },
    html("h2", {}, title),
    ...children,
  );

/** @param {string} text */
export const remark = (text) => html("p", { class: "muted" }, text);

const timeFormat = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
});

/** @param {string | null} moment */
const time = (moment) =>
  moment && html("time", { datetime: moment, title: moment }, timeFormat.format(new Date(moment)));

/** @param {Explanation} e */
export function versionsCard(e) {
  const stable = stableOf(e);
  const podsInSquare = Math.ceil(
    Math.max(1, ...e.revisions.map((each) => Math.max(each.size, each.available))) / mostSquares,
  );
  const versions = e.revisions
    .filter((each) => each.current || each.size > 0 || each.available > 0)
    .map((each) => {
      const role = each.current
        ? e.canary
          ? "Canary"
          : "Current"
        : each === stable
          ? "Stable"
          : "Earlier";
      return html(
        "div",
        { class: "version", "data-key": each.replicaSet },
        html(
          "div",
          { class: "legend" },
          html("span", {}, html("b", {}, role), ` · revision ${each.revision}`),
          html("span", {}, each.size > 0 ? `${each.available} of ${each.size} ready` : "no pods"),
        ),
        pods(each, each === stable ? "stable" : "canary", podsInSquare),
      );
    });
  return card(
    "Pods",
    versions.length > 0 ? versions : remark("The Deployment has no ReplicaSet yet."),
    podsInSquare > 1 && remark(`A square stands for ${podsInSquare} pods.`),
  );
}

/** @param {Explanation} e */
export function requestsCard(e) {
  if (!e.canary) return undefined;
  const ready = e.revisions.reduce((sum, each) => sum + each.available, 0);
  // A canary that a newer template has left still gets requests.
  const shareOfPods = ready > 0 ? 1 - (stableOf(e)?.available ?? 0) / ready : 0;
  const { traffic } = e;
  if (traffic) {
    return card(
      "Requests",
      shareBar(traffic.requestsPercent + traffic.byPodsPercent * shareOfPods),
      html(
        "p",
        { class: "muted" },
        "Set on ",
        html("code", {}, traffic.route),
        traffic.accepted ? "." : ", which its gateway has not accepted yet.",
      ),
      traffic.byPodsPercent > 0 &&
        remark(`${percent(traffic.byPodsPercent)} of the requests go to all pods alike.`),
      traffic.testers &&
        html(
          "p",
          { class: "muted" },
          "Testers reach the canary with the header ",
          html("code", {}, traffic.testers),
          ".",
        ),
      traffic.bypasses.map(remark),
    );
  }
  if (settingOf(e, "route"))
    return card(
      "Requests",
      remark("The route has no weights of this release now, or you may not read it."),
    );
  return (
    ready > 0 &&
    card(
      "Requests",
      shareBar(100 * shareOfPods),
      remark("This is an estimate. Without a route, requests follow the ready pods."),
    )
  );
}

/** @param {Explanation} e */
export function checksCard(e) {
  if (e.checks)
    return card(
      "Checks",
      e.checks.results.map(checkChart),
      html(
        "p",
        { class: "muted" },
        `Measured at step ${e.checks.step}, `,
        time(e.checks.measuredAt),
        ".",
      ),
    );
  const named = settingOf(e, "checks");
  return (
    named &&
    e.canary &&
    !e.canary.finishing &&
    card(
      "Checks",
      html("p", { class: "muted" }, html("code", {}, named), " has not been measured yet."),
    )
  );
}

/** @param {Explanation} e */
export function changesCard(e) {
  const { now, added, removed } = imageChangesOf(e);
  /** @type {(how: "added" | "changed" | "removed", texts: string[]) => HTMLElement[]} */
  const lines = (how, texts) =>
    texts.map((text) => html("li", { class: how }, html("span", {}, how), html("code", {}, text)));
  const changesImages = added.length + removed.length > 0;
  const mayHideConfig = stableOf(e) && settingOf(e, "config") && e.configChanges.length === 0;
  if (!changesImages && !mayHideConfig && e.configChanges.length === 0)
    return (
      now.length > 0 &&
      card(
        "Images",
        now.map((each) => html("p", {}, html("code", {}, each))),
        stableOf(e) && remark("Stable has the same, so the change is elsewhere in the template."),
      )
    );
  return card(
    "What changes",
    changesImages && [
      html("h3", {}, "Images"),
      html("ul", { class: "changes" }, lines("removed", removed), lines("added", added)),
    ],
    mayHideConfig && remark("No ConfigMap has changed, or you may not read them."),
    e.configChanges.map((each) => [
      html("h3", {}, "ConfigMap ", html("code", {}, each.configMap)),
      html(
        "ul",
        { class: "changes" },
        lines("added", each.added),
        lines("changed", each.changed),
        lines("removed", each.removed),
      ),
    ]),
  );
}

/** @param {Explanation} e */
export function testCard(e) {
  if (!e.canary?.job) return undefined;
  const outcome =
    e.canary.state === "Testing" ? "The step waits until it has passed." : (e.canary.message ?? "");
  return card("Test", html("p", {}, "Job ", html("code", {}, e.canary.job)), remark(outcome));
}

/**
 * @param {Release} release
 * @param {Map<string, Item>} items
 */
export function groupCard({ explanation: e, peers }, items) {
  if (!e.group) return undefined;
  const members = [e, ...peers.items].sort((a, b) => a.name.localeCompare(b.name));
  return card(
    `Group ${e.group.name}`,
    html(
      "ul",
      { class: "members" },
      members.map((member) =>
        html(
          "li",
          { "data-key": member.name },
          html(
            "a",
            { href: addressOf(member), "aria-current": member.name === e.name && "page" },
            member.name,
          ),
          html("small", {}, member.canary && placeOf(member.canary)),
          badge(standingOf(items.get(`${member.namespace}/${member.name}`)?.explanation ?? member)),
        ),
      ),
    ),
  );
}

/** @type {Record<string, import("./words.js").Tone>} */
const outcomeTones = {
  completed: "done",
  aborted: "failed",
  failed: "failed",
  "under way": "rolling",
};

/** @param {PastRelease["events"][number]} event */
function eventText({ kind, step, command, user, cause }) {
  if (kind === "gate") return `Reached the gate of step ${step}.`;
  if (kind === "command")
    return sentence(
      `${command} at step ${step}, by ${user ?? "an unknown user"}${cause ? `; ${cause}` : ""}`,
    );
  return sentence(cause ?? kind);
}

/** @param {PastRelease[]} releases */
export function historyCard(releases) {
  return (
    releases.length > 0 &&
    card(
      "History",
      html(
        "ol",
        { class: "history" },
        [...releases].reverse().map((each) =>
          html(
            "li",
            { "data-key": each.revision },
            html(
              "div",
              { class: "legend" },
              html(
                "span",
                {},
                html("b", {}, `Revision ${each.revision}`),
                badge({
                  tone: outcomeTones[each.outcome] ?? "paused",
                  label: sentence(each.outcome).slice(0, -1),
                }),
              ),
              time(each.started),
            ),
            html("code", {}, each.images.join(", ")),
            each.events.length > 0 &&
              html(
                "ul",
                {},
                each.events.map((event) =>
                  html("li", {}, time(event.time), html("span", {}, eventText(event))),
                ),
              ),
          ),
        ),
      ),
    )
  );
}

/** @param {Explanation} e */
export function settingsCard(e) {
  return card(
    "Settings",
    html(
      "dl",
      { class: "facts" },
      html("dt", {}, "Replicas"),
      html(
        "dd",
        {},
        `${e.replicas.desired} wanted, ${e.replicas.updated} updated, ${e.replicas.available} ready`,
      ),
      e.settings.map((each) => [
        html("dt", {}, each.key),
        html(
          "dd",
          {},
          html("code", {}, each.value),
          each.source === "Namespace" && " (from the Namespace)",
        ),
      ]),
      html("dt", {}, "Managed by"),
      html("dd", {}, e.managedBy.name ?? e.managedBy.evidence ?? "unknown"),
    ),
  );
}

/** @param {Explanation} e */
export function terminalCard(e) {
  return (
    e.commands.length > 0 &&
    card(
      "In a terminal",
      e.commands.map((each) => [remark(each.purpose), html("pre", {}, each.command)]),
    )
  );
}

// The page of one release.

import { addressOf } from "./address.js";
import { checkChart, pods, shareBar, stepper } from "./charts.js";
import { commandButtons } from "./commands.js";
import { html } from "./dom.js";
import { badge, icon, notice } from "./parts.js";
import {
  causeOf,
  count,
  followedPlanOf,
  imageChangesOf,
  percent,
  placeOf,
  reasonOf,
  sentence,
  settingOf,
  stableOf,
  standingOf,
} from "./words.js";

/** @typedef {import("./dom.js").Child} Child */

const mostSquares = 60;

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
const card = (title, ...children) =>
  html(
    "section",
    { class: "card panel", "data-key": title, "aria-label": title },
    html("h2", {}, title),
    ...children,
  );

/** @param {string} text */
const remark = (text) => html("p", { class: "muted" }, text);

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

/**
 * @param {Explanation} e
 * @param {number} ageSeconds
 */
function causeNotices(e, ageSeconds) {
  const { tone, label } = standingOf(e);
  const cause = causeOf(e, ageSeconds);
  const podLines = e.pod && [
    html("p", {}, "The pod ", html("code", {}, e.pod.name), " is not ready."),
    ...e.pod.warnings
      .filter((each) => !cause.includes(each.message))
      .map((each) => html("p", {}, `${each.reason}: ${each.message}`)),
    e.pod.terminationMessage && html("pre", {}, e.pod.terminationMessage),
  ];
  const stepperTells =
    e.canary &&
    e.plan.length > 0 &&
    e.observed &&
    !e.pod &&
    (tone === "gate" || tone === "rolling");

  return [
    cause && !stepperTells && notice(tone, reasonOf(e) ?? label, html("p", {}, cause), podLines),
    tone === "failed" &&
      e.stall &&
      !cause.includes(e.stall.message) &&
      notice("stalled", e.stall.reason, html("p", {}, e.stall.message)),
    ...e.warnings.map((each) => notice("stalled", "Warning", html("p", {}, each))),
  ];
}

/** @param {Explanation} e */
function versionsCard(e) {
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
function requestsCard(e) {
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
function checksCard(e) {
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
function changesCard(e) {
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
function testCard(e) {
  if (!e.canary?.job) return undefined;
  const outcome =
    e.canary.state === "Testing" ? "The step waits until it has passed." : (e.canary.message ?? "");
  return card("Test", html("p", {}, "Job ", html("code", {}, e.canary.job)), remark(outcome));
}

/**
 * @param {Release} release
 * @param {Map<string, Item>} items
 */
function groupCard({ explanation: e, peers }, items) {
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
function historyCard(releases) {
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
function settingsCard(e) {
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
function terminalCard(e) {
  return (
    e.commands.length > 0 &&
    card(
      "In a terminal",
      e.commands.map((each) => [remark(each.purpose), html("pre", {}, each.command)]),
    )
  );
}

/**
 * @param {import("./cluster.js").OpenRelease} open
 * @param {import("./cluster.js").Cluster} cluster
 * @param {string} listAddress
 */
export function drawRelease(open, cluster, listAddress) {
  const { release } = open;
  const receipt = open.receipt();
  const e = release?.explanation;
  const revision = e?.revisions.find((each) => each.current)?.revision;
  const mayAct = release && cluster.settings?.readOnly === false;
  const head = [
    html("a", { class: "back", href: listAddress }, icon("back"), "All releases"),
    html(
      "div",
      { class: "page-head" },
      html(
        "div",
        {},
        html(
          "div",
          { class: "title" },
          html("h1", { id: "title", tabindex: -1 }, open.name),
          e && !open.isOutOfDate() && badge(standingOf(e)),
        ),
        remark(
          [
            open.namespace,
            revision && `revision ${revision}`,
            e?.canary && followedPlanOf(e) && !e.canary.finishing && placeOf(e.canary),
            e && count(e.replicas.desired, "replica"),
          ]
            .filter(Boolean)
            .join(" · "),
        ),
      ),
      mayAct && commandButtons(release, open.isOutOfDate(), (done) => open.noteReceipt(done)),
    ),
    html(
      "div",
      { role: "status", "data-key": "outcome" },
      receipt &&
        notice(
          "done",
          "The controller has taken your command",
          [...receipt.effects.map((each) => `${each}.`), ...receipt.warnings.map(sentence)].map(
            (each) => html("p", {}, each),
          ),
        ),
      open.failure &&
        !cluster.trouble &&
        notice(
          "failed",
          open.isMissing ? "There is no such Deployment" : "This release cannot be read",
          html("p", {}, sentence(open.failure)),
          release && html("p", {}, "What you see is out of date."),
        ),
    ),
  ];
  if (!release || !e)
    return [...head, !open.failure && html("p", { class: "card empty" }, "Reading the release…")];

  const age = Math.max(0, cluster.now() - open.at) / 1000;
  return [
    ...head,
    html("div", { "data-key": "causes" }, causeNotices(e, age)),
    e.canary &&
      e.plan.length === 0 &&
      !e.namespaceRead &&
      card("Steps", remark("The plan is a default of the Namespace, which you may not read.")),
    e.plan.length > 0 && card(e.canary ? "Steps" : "Steps of the next release", stepper(e, age)),
    html(
      "div",
      { class: "columns", "data-key": "columns" },
      html(
        "div",
        {},
        versionsCard(e),
        requestsCard(e),
        checksCard(e),
        testCard(e),
        groupCard(release, cluster.items),
      ),
      html(
        "div",
        {},
        changesCard(e),
        historyCard(release.history.revisions),
        settingsCard(e),
        terminalCard(e),
      ),
    ),
  ];
}

// The page of one release: its head, the cause of any trouble, and the order of its cards.

import {
  card,
  changesCard,
  checksCard,
  groupCard,
  historyCard,
  remark,
  requestsCard,
  settingsCard,
  terminalCard,
  testCard,
  versionsCard,
} from "./cards.js";
import { stepper } from "./charts.js";
import { commandButtons } from "./commands.js";
import { html } from "./dom.js";
import { badge, icon, notice } from "./parts.js";
import {
  causeOf,
  count,
  followedPlanOf,
  placeOf,
  reasonOf,
  sentence,
  standingOf,
} from "./words.js";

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

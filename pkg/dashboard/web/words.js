// Puts an explanation into a few words, for both views.

/** @typedef {"gate" | "failed" | "stalled" | "rolling" | "paused" | "done"} Tone */
/** @typedef {{tone: Tone, label: string}} Standing */

const activities = {
  Advancing: "Advancing",
  Baking: "Baking",
  AwaitingPromotion: "At a gate",
  AwaitingEvidence: "Checking",
  AwaitingGroup: "Waiting for group",
  Testing: "Testing",
  Aborted: "Aborted",
};

/**
 * @param {Explanation} e
 * @returns {Standing}
 */
export function standingOf(e) {
  if (e.state === "deleting") return { tone: "paused", label: "Being deleted" };
  if (e.canary?.state === "Aborted") return { tone: "failed", label: "Aborted" };
  if (e.state === "failed") return { tone: "failed", label: e.restored ? "Rolled back" : "Failed" };
  if (e.state === "stalled") return { tone: "stalled", label: "Stalled" };
  if (e.state === "paused") return { tone: "paused", label: "Paused" };
  if (e.canary && e.replicas.desired === 0) return { tone: "paused", label: "At 0 replicas" };
  if (e.canary?.state === "AwaitingPromotion") return { tone: "gate", label: "At a gate" };
  if (e.state === "complete")
    return e.lastFailure
      ? { tone: "failed", label: "Rolled back" }
      : { tone: "done", label: "Up to date" };
  return {
    tone: "rolling",
    label: e.canary?.finishing
      ? "Finishing"
      : e.canary
        ? activities[e.canary.state]
        : "Rolling out",
  };
}

/**
 * Roughly, such as "45s", "7m 12s", "3h 20m" or "2d 4h".
 * @param {number} seconds
 */
export function duration(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const [minutes, hours, days] = [
    Math.floor(whole / 60),
    Math.floor(whole / 3600),
    Math.floor(whole / 86400),
  ];
  if (days > 0) return `${days}d\u00a0${hours % 24}h`;
  if (hours > 0) return `${hours}h\u00a0${minutes % 60}m`;
  if (minutes >= 10) return `${minutes}m`;
  return minutes > 0 ? `${minutes}m\u00a0${whole % 60}s` : `${whole}s`;
}

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} share From 0 to 100. */
export const percent = (share) => `${Number(share.toFixed(1))}%`;

/** @param {string} text */
export const ended = (text) => (/[.?]$/.test(text) ? text : `${text}.`);

/** @param {string} text */
export const sentence = (text) => ended(text.charAt(0).toUpperCase() + text.slice(1));

/** @param {Step} step */
export const sizeOf = (step) =>
  /^\d+$/.test(step.size) ? count(Number(step.size), "pod") : step.size;

/** @param {Step} step */
export function holdOf({ hold }) {
  if (hold === "manual") return "until promoted";
  return hold.startsWith("job/") ? `until ${hold} passes` : `for ${hold}`;
}

/**
 * Where the release stands in its plan, unless that cannot be followed.
 * @param {Explanation} e
 */
export const followedPlanOf = (e) => (e.stall?.reason === "InvalidPlan" ? null : e.canary);

/** @param {Canary} canary */
export const placeOf = (canary) => `step ${canary.step} of ${canary.steps}`;

/**
 * What the present step is doing.
 * @param {Canary} canary
 * @param {number} ageSeconds How old the explanation is.
 */
export function activityOf(canary, ageSeconds) {
  const passed = canary.clockRuns ? ageSeconds : 0;
  if (canary.awaitsStart) return "not started";
  if (canary.state === "AwaitingPromotion")
    return `waiting for promotion, for ${duration(canary.heldSeconds + passed)}`;
  if (canary.state === "Testing") return `testing, for ${duration(canary.heldSeconds + passed)}`;
  if (canary.state === "AwaitingEvidence") return "waiting for the checks";
  if (canary.state !== "Baking" || canary.holdLeftSeconds === null)
    return activities[canary.state].toLowerCase();
  return `baking, ${duration(canary.holdLeftSeconds - passed)} left${canary.clockRuns ? "" : " (stopped)"}`;
}

/**
 * The name of a failure or a stall, as the runbook has it.
 * @param {Explanation} e
 */
export const reasonOf = (e) => (standingOf(e).tone === "failed" ? e.lastFailure : e.stall)?.reason;

/**
 * Why the Deployment stands where it does.
 * @param {Explanation} e
 * @param {number} ageSeconds
 */
export function causeOf(e, ageSeconds) {
  const { tone } = standingOf(e);
  if (tone === "failed")
    return sentence(
      e.release.cause ?? e.canary?.message ?? e.lastFailure?.message ?? "the release has failed",
    );
  if (e.stall) return e.stall.message;
  if (!e.observed) return "No controller has seen the latest edit yet.";
  if (e.canary?.finishing) return "All steps are passed, and the last pods are being replaced.";
  if (e.canary && e.replicas.desired === 0)
    return "The plan waits until the Deployment is scaled up.";
  if (e.canary) return sentence(`${placeOf(e.canary)}: ${activityOf(e.canary, ageSeconds)}`);
  if (tone === "done") return "";
  if (e.state === "paused") return "The Deployment is paused.";
  return e.waitingFor
    ? sentence(`waiting for ${e.waitingFor}`)
    : e.next[0]
      ? sentence(`next: ${e.next[0].action}`)
      : "";
}

/**
 * The revision that the release started from, if it is under way or has failed.
 * @param {Explanation} e
 */
export function stableOf(e) {
  if (e.state === "complete") return undefined;
  const others = e.revisions.filter((each) => !each.current);
  return (
    others.find((each) => each.revision === e.canary?.stableRevision) ??
    others.find((each) => each.size > 0) ??
    others.find((each) => each.lastGood)
  );
}

/**
 * The images that only the present template has, and those that only stable has.
 * @param {Explanation} e
 */
export function imageChangesOf(e) {
  const now = e.revisions.find((each) => each.current)?.images ?? [];
  const before = now.length > 0 ? (stableOf(e)?.images ?? now) : [];
  return {
    now,
    added: now.filter((each) => !before.includes(each)),
    removed: before.filter((each) => !now.includes(each)),
  };
}

/**
 * The value of one of our annotations, unless that is absent or turned off.
 * @param {Explanation} e
 * @param {string} key
 */
export function settingOf(e, key) {
  const value = e.settings.find((each) => each.key === key)?.value.trim();
  return value?.toLowerCase() === "none" ? undefined : value;
}

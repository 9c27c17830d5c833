// What a command would do, as the person is asked before it is sent.

import { holdOf, placeOf, settingOf, sizeOf } from "./words.js";

/** @typedef {Explanation & {canary: Canary}} Running A Deployment to which a plan applies. */

/**
 * The releases that the command would move. A plain promotion passes only a group's earliest step.
 * @param {Release} release
 * @param {Command} command
 */
export function movedBy({ explanation, peers }, command) {
  const takesPart = explanation.replicas.desired > 0;
  const members = takesPart
    ? peers.items.filter((each) => each.replicas.desired > 0 || !command.startsWith("promote"))
    : [];
  const able = /** @type {Running[]} */ (
    [explanation, ...members].filter((each) => each.canary && each.accepts.includes(command))
  );
  const earliest = Math.min(...able.map((each) => each.canary.step));
  return command === "promote" ? able.filter((each) => each.canary.step === earliest) : able;
}

/** @param {Running} e */
function skippedBy(e) {
  const { canary, checks } = e;
  const doubtsChecks = checks
    ? checks.results.some((each) => each.standing !== "passing")
    : settingOf(e, "checks");
  return [
    canary.state === "Advancing" && "It has not reached the size of its present step.",
    canary.state === "Baking" && "The rest of the hold is skipped.",
    canary.awaitedTest && `The test ${canary.awaitedTest} has not passed, and is skipped.`,
    doubtsChecks && "Its checks have not all passed, and are overruled.",
  ];
}

/**
 * @param {Running} e
 * @param {Command} command
 */
export function effectOn(e, command) {
  if (command === "abort")
    return "The stable revision gets every replica and every request again. The spec stays as it is.";
  if (command === "retry") return "The plan starts again at step 1, with the same template.";
  const { step, steps } = e.canary;
  const next = e.plan[step];
  const goesOn = command === "promote" && step < steps;
  const effect = goesOn
    ? `It goes on to step ${step + 1}${next ? `: ${sizeOf(next)}, ${holdOf(next)}` : ""}.`
    : "It then replaces every pod, with no further gate.";
  return [effect, ...skippedBy(e)].filter(Boolean).join(" ");
}

/** @param {Running} e */
export const placeText = (e) =>
  `revision ${e.canary.revision} of ${e.namespace}/${e.name} at ${placeOf(e.canary)}`;

/**
 * @param {Release} release
 * @param {Command} command
 * @returns {Order}
 */
export function orderOf(release, command) {
  const { name, canary, earlierCanary } = release.explanation;
  const seen = movedBy(release, command).map((each) => ({
    name: each.name,
    replicaSet: each.revisions.find((revision) => revision.current)?.replicaSet ?? "",
    revision: each.canary.revision,
    attempt: each.canary.attempt,
    step: each.canary.step,
    steps: each.canary.steps,
  }));
  // A paused template may have left an earlier canary running.
  return {
    command,
    name,
    revision: (command === "abort" && earlierCanary) || (canary?.revision ?? 0),
    seen,
  };
}

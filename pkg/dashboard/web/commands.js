// Promote, abort and retry. The question is about the release as it stood when the button was
// pressed, and the plugin refuses the command if it has moved on since.

import { messageOf, sendOrder } from "./api.js";
import { html } from "./dom.js";
import { notice } from "./parts.js";
import { placeOf } from "./words.js";

/** @typedef {"promote" | "abort" | "retry"} Verb */

/** @type {Record<Verb, {label: string, style: string}>} */
const buttons = {
  abort: { label: "Abort", style: "danger" },
  retry: { label: "Retry", style: "primary" },
  promote: { label: "Promote", style: "primary" },
};

/**
 * The release that a command would act on. A paused template may have left an earlier one running.
 * @param {Explanation} e
 * @param {Verb} verb
 */
function placeSeen({ name, canary, earlierCanary }, verb) {
  if (verb === "abort" && earlierCanary !== null)
    return [{ name, revision: earlierCanary, attempt: 0, step: 0 }];
  return canary
    ? [{ name, revision: canary.revision, attempt: canary.attempt, step: canary.step }]
    : [];
}

/**
 * @param {Explanation} e
 * @param {Verb} verb
 */
function consequence({ canary, plan, checks }, verb) {
  if (verb === "abort")
    return "The stable revision gets every replica and every request again. The spec stays as it is.";
  if (verb === "retry") return "The plan starts again at step 1, with the same template.";
  const next = canary && plan[canary.step];
  const isLast = canary && canary.step >= canary.steps;
  return [
    isLast
      ? "This is the last step, so the revision then replaces every pod."
      : next
        ? `It goes on to step ${canary.step + 1}: ${next.size}, ${next.hold}.`
        : "It goes on to its next step.",
    canary?.state === "Baking" && "The rest of the hold is skipped.",
    canary?.state === "Testing" && "The test has not passed, and is skipped.",
    checks?.results.some((each) => each.standing !== "passing") &&
      "Not every check is passing, and they are overruled.",
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * @param {Release} release
 * @param {Verb} verb
 * @param {(receipt: Receipt) => void} onDone
 */
function ask({ explanation: e, members }, verb, onDone) {
  const { label, style } = buttons[verb];
  const others = members.items.filter((each) => each.name !== e.name && each.canary);
  const seen = [e, ...others].flatMap((each) => placeSeen(each, verb));
  const step = e.canary && seen[0]?.step ? ` at ${placeOf(e.canary)}` : "";
  const offersAll =
    verb === "promote" &&
    e.accepts.includes("promote --full") &&
    e.canary &&
    e.canary.step < e.canary.steps;
  const skipAll = html("input", { type: "checkbox" });
  const outcome = html("div", { role: "alert" });
  const cancel = html("button", { autofocus: true, onclick: () => dialog.close() }, "Cancel");
  const confirm = html(
    "button",
    { class: style, onclick: () => void send() },
    `${label} revision ${seen[0]?.revision}`,
  );
  const dialog = html(
    "dialog",
    { "aria-labelledby": "question", onclose: () => dialog.remove() },
    html(
      "h2",
      { id: "question" },
      `${label} revision ${seen[0]?.revision} of ${e.namespace}/${e.name}${step}?`,
    ),
    html("p", {}, consequence(e, verb)),
    others.length > 0 && [
      html("p", {}, `This acts on the whole group ${e.group?.name}, which also has:`),
      html(
        "ul",
        {},
        others.map(
          ({ name, canary }) =>
            canary && html("li", {}, `${name}: revision ${canary.revision} at ${placeOf(canary)}`),
        ),
      ),
    ],
    offersAll &&
      html(
        "label",
        {},
        skipAll,
        "Skip all remaining steps too, with their gates, tests and checks",
      ),
    outcome,
    html("div", { class: "buttons" }, cancel, confirm),
  );

  async function send() {
    confirm.disabled = cancel.disabled = skipAll.disabled = true;
    // The outcome must not go unseen, so Escape does not close the dialog meanwhile.
    dialog.oncancel = (event) => event.preventDefault();
    outcome.replaceChildren(html("p", { class: "muted" }, "Waiting for the controller…"));
    try {
      onDone(
        await sendOrder(e.namespace, {
          command: skipAll.checked ? "promote --full" : verb,
          name: e.name,
          seen,
        }),
      );
      dialog.close();
    } catch (error) {
      outcome.replaceChildren(
        notice("failed", `Cannot ${verb} ${e.name}`, html("p", {}, `${messageOf(error)}.`)),
      );
      confirm.remove();
      dialog.oncancel = null;
      cancel.disabled = false;
      cancel.textContent = "Close";
      // A browser lets a second Escape through.
      if (!dialog.open) document.body.appendChild(dialog).showModal();
      cancel.focus();
    }
  }
  document.body.appendChild(dialog).showModal();
}

/**
 * @param {Release} release
 * @param {(receipt: Receipt) => void} onDone
 */
export function commandButtons(release, onDone) {
  const verbs = /** @type {Verb[]} */ (Object.keys(buttons)).filter((verb) =>
    release.explanation.accepts.includes(verb),
  );
  const refusal = release.whyNoCommands;
  if (verbs.length === 0) return undefined;
  return html(
    "div",
    { class: "commands" },
    html(
      "div",
      { class: "buttons" },
      verbs.map((verb) =>
        html(
          "button",
          {
            "data-key": verb,
            class: buttons[verb].style,
            disabled: refusal !== "",
            onclick: () => ask(release, verb, onDone),
          },
          buttons[verb].label,
        ),
      ),
    ),
    refusal && html("p", { class: "muted" }, refusal),
  );
}

// Promote, abort and retry. The question is about the release as it stood when the button was
// pressed, and the plugin refuses the command if it has moved on since.

import { messageOf, Refusal, sendOrder } from "./api.js";
import { html, update } from "./dom.js";
import { notice } from "./parts.js";
import { effectOn, movedBy, orderOf, placeText } from "./question.js";
import { ended } from "./words.js";

/** @typedef {"promote" | "abort" | "retry"} Verb */

/** @type {Record<Verb, {label: string, style: string}>} */
const buttons = {
  abort: { label: "Abort", style: "danger" },
  retry: { label: "Retry", style: "primary" },
  promote: { label: "Promote", style: "primary" },
};

/**
 * @param {Release} release
 * @param {Command} command
 * @param {string} label
 */
function question(release, command, label) {
  const e = release.explanation;
  const { revision } = orderOf(release, command);
  const moved = movedBy(release, command);
  const [first] = moved;
  /** @param {string} subject */
  const heading = (subject) => html("h2", { id: "question" }, `${label} ${subject}?`);
  if (!first || (command === "abort" && e.earlierCanary !== null)) {
    return {
      subject: `revision ${revision}`,
      text: [
        heading(`revision ${revision} of ${e.namespace}/${e.name}`),
        html("p", {}, "That canary is taken back, with any group that it is in."),
      ],
    };
  }
  if (moved.length === 1 && first.name === e.name) {
    return {
      subject: `revision ${revision}`,
      text: [heading(placeText(first)), html("p", {}, effectOn(first, command))],
    };
  }
  const staysBehind = moved.every((each) => each.name !== e.name);
  return {
    subject: `group ${e.group?.name}`,
    text: [
      heading(`the group ${e.group?.name}`),
      staysBehind && html("p", {}, `${e.name} is ahead of its group, and stays where it is.`),
      html(
        "ul",
        {},
        moved.map((each) =>
          html("li", {}, html("b", {}, `${label} ${placeText(each)}. `), effectOn(each, command)),
        ),
      ),
    ],
  };
}

/**
 * @param {Release} release
 * @param {Verb} verb
 * @param {(receipt: Receipt) => void} onDone
 */
function ask(release, verb, onDone) {
  const e = release.explanation;
  const { label, style } = buttons[verb];
  const offersAll =
    verb === "promote" &&
    movedBy(release, "promote --full").some(({ canary }) => canary.step < canary.steps);
  const skipAll = html("input", { type: "checkbox", oninput: showQuestion });
  const command = () => (skipAll.checked ? "promote --full" : verb);
  const text = html("div", { class: "question" });
  const outcome = html("div", { role: "alert" });
  const cancel = html("button", { autofocus: true, onclick: () => dialog.close() }, "Cancel");
  const confirm = html("button", { class: style, onclick: () => void send() });
  const dialog = html(
    "dialog",
    { "aria-labelledby": "question", onclose: () => dialog.remove() },
    text,
    verb === "promote" &&
      release.peers.items
        .filter((each) => each.canary?.state === "Aborted")
        .map((each) => notice("stalled", `${each.name} is aborted, and holds the group up.`)),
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

  function showQuestion() {
    const asked = question(release, command(), label);
    update(text, asked.text);
    confirm.textContent = `${label} ${asked.subject}`;
  }

  /** @param {unknown} error */
  function showFailure(error) {
    const isCertain = error instanceof Refusal;
    outcome.replaceChildren(
      isCertain
        ? notice("failed", `Cannot ${verb} ${e.name}`, html("p", {}, ended(error.message)))
        : notice(
            "stalled",
            "The command may or may not have acted",
            html("p", {}, `${messageOf(error)} Look at the release before you repeat it.`),
          ),
    );
    confirm.remove();
    dialog.oncancel = null;
    cancel.disabled = false;
    cancel.textContent = "Close";
    // A browser lets a second Escape through, and the user may have gone back.
    if (!dialog.open) document.body.appendChild(dialog).showModal();
    cancel.focus();
  }

  async function send() {
    confirm.disabled = cancel.disabled = skipAll.disabled = true;
    // The outcome must not go unseen, so Escape does not close the dialog meanwhile.
    dialog.oncancel = (event) => event.preventDefault();
    outcome.replaceChildren(html("p", { class: "muted" }, "Waiting for the controller…"));
    try {
      onDone(await sendOrder(e.namespace, orderOf(release, command())));
      dialog.close();
    } catch (error) {
      showFailure(error);
    }
  }

  showQuestion();
  document.body.appendChild(dialog).showModal();
}

/**
 * @param {Release} release
 * @param {boolean} isOutOfDate Only an abort is offered then, since that needs no good look.
 * @param {(receipt: Receipt) => void} onDone
 */
export function commandButtons(release, isOutOfDate, onDone) {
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
            disabled: refusal !== "" || (isOutOfDate && verb !== "abort"),
            onclick: () => ask(release, verb, onDone),
          },
          buttons[verb].label,
        ),
      ),
    ),
    refusal && html("p", { class: "muted" }, refusal),
  );
}

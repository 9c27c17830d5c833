// The list of all Deployments, with what needs a person first.

import { addressOf } from "./address.js";
import { html } from "./dom.js";
import { badge, icon, stateOfStep } from "./parts.js";
import {
  causeOf,
  count,
  duration,
  followedPlanOf,
  imageChangesOf,
  reasonOf,
  standingOf,
} from "./words.js";

/** @typedef {import("./address.js").Filter} Filter */
/** @typedef {import("./words.js").Tone} Tone */
/** @typedef {{key: string, items: Item[], urgency: number}} Block A group, or one Deployment. */

/** @type {Tone[]} */
const byUrgency = ["gate", "failed", "stalled", "rolling", "paused", "done"];

/** @type {{id: string, title: string, tones: Tone[], empty: string}[]} */
const sections = [
  {
    id: "attention",
    title: "Needs a person",
    tones: ["gate", "failed", "stalled"],
    empty: "Nothing is waiting for anybody.",
  },
  {
    id: "rolling",
    title: "Under way",
    tones: ["rolling", "paused"],
    empty: "Nothing is rolling out.",
  },
  { id: "done", title: "Up to date", tones: ["done"], empty: "Nothing is up to date yet." },
];

/** @type {{label: string, tones: [Tone, ...Tone[]]}[]} */
const tiles = [
  { label: "At a gate", tones: ["gate"] },
  { label: "Failed", tones: ["failed"] },
  { label: "Stalled", tones: ["stalled"] },
  { label: "Under way", tones: ["rolling", "paused"] },
  { label: "Up to date", tones: ["done"] },
];

// A section shows this many rows, and as many more each time that the user asks. The cost of
// drawing so does not grow with the cluster.
const rowsAtOnce = 50;
const mostTrackSegments = 12;

/** @param {Item} item */
const toneOf = (item) => standingOf(item.explanation).tone;

/** @param {Item[]} items */
export const countNeedingPerson = (items) =>
  items.filter((item) => sections[0]?.tones.includes(toneOf(item))).length;

/**
 * @param {Item[]} items
 * @param {Filter} filter
 */
function filtered(items, filter) {
  const words = filter.text.toLowerCase().split(/\s+/).filter(Boolean);
  return items.filter(({ explanation: e }) => {
    if (filter.namespace && e.namespace !== filter.namespace) return false;
    if (words.length === 0) return true;
    const { now, removed } = imageChangesOf(e);
    const text = [
      `${e.namespace}/${e.name}`,
      e.group?.name,
      standingOf(e).label,
      reasonOf(e),
      causeOf(e, 0),
      ...now,
      ...removed,
    ]
      .join(" ")
      .toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** @type {(a: string, b: string) => number} */
const compare = (a, b) => (a < b ? -1 : Number(a > b));

/**
 * A group stands where its most urgent member would. Otherwise the order is by name, so that rows
 * stay where they are.
 * @param {Item[]} items
 */
function blocksOf(items) {
  /** @type {Map<string, Block>} */
  const blocks = new Map();
  for (const item of items) {
    const { namespace, name, group } = item.explanation;
    const key = group ? `${namespace} ${group.name} group` : `${namespace} ${name}`;
    const block = blocks.get(key) ?? { key, items: [], urgency: byUrgency.length };
    block.items.push(item);
    block.urgency = Math.min(block.urgency, byUrgency.indexOf(toneOf(item)));
    blocks.set(key, block);
  }
  return [...blocks.values()].sort((a, b) => a.urgency - b.urgency || compare(a.key, b.key));
}

/** @param {Explanation} e */
function progressOf(e) {
  const { replicas } = e;
  const canary = followedPlanOf(e);
  const ready = `${replicas.available}/${replicas.desired} ready`;
  if (e.state === "complete") return html("span", { class: "progress" }, ready);
  if (!canary || canary.steps > mostTrackSegments) {
    const [value, max] = canary
      ? [canary.step, canary.steps]
      : [replicas.updated, replicas.desired];
    return html(
      "span",
      { class: "progress" },
      html("progress", { value, max, "aria-hidden": "true" }),
      `${canary ? `Step ${value}/${max}` : `${value}/${max} new`} · ${ready}`,
    );
  }
  const segments = Array.from({ length: canary.steps }, (_, index) =>
    html("i", { class: stateOfStep(canary, index + 1) }),
  );
  return html(
    "span",
    { class: "progress" },
    html("span", { class: "track" }, segments),
    `Step ${canary.step}/${canary.steps} · ${ready}`,
  );
}

/**
 * @param {Item} item
 * @param {number} now
 */
function row({ explanation: e, at }, now) {
  const age = Math.max(0, now - at) / 1000;
  const standing = standingOf(e);
  const reason = reasonOf(e);
  // The row has little room, and its other cells tell the revision and the step.
  const warning = e.warnings[0] ? `Warning: ${e.warnings[0]}` : "";
  const cause = (causeOf(e, age) || warning).replace(
    /^Revision \d+ \(ReplicaSet "[^"]*"\) was aborted at step \d+ of \d+,/,
    "Aborted",
  );
  const images = imageChangesOf(e);
  const shown = images.added.length > 0 ? images.added : images.now;
  return html(
    "li",
    { "data-key": `${e.namespace}/${e.name}` },
    html(
      "a",
      { class: `row ${standing.tone}`, id: `row-${e.namespace}/${e.name}`, href: addressOf(e) },
      html("span", { class: "who" }, html("b", {}, e.name), html("small", {}, e.namespace)),
      badge(standing),
      html(
        "span",
        { class: "what" },
        html("span", { class: "cause" }, reason && html("b", {}, `${reason} · `), cause),
        html("code", {}, shown.join(", ")),
      ),
      progressOf(e),
      html("span", { class: "age" }, e.forSeconds !== null && duration(e.forSeconds + age)),
    ),
  );
}

/**
 * @param {Block} block
 * @param {number} mostRows
 * @param {number} now
 */
function rowsOf(block, mostRows, now) {
  const members = block.items.sort((a, b) => compare(a.explanation.name, b.explanation.name));
  const rows = members.slice(0, mostRows).map((item) => row(item, now));
  const group = members[0]?.explanation.group;
  if (!group) return rows;
  return [
    html(
      "li",
      { class: "group", "data-key": block.key },
      html(
        "div",
        { class: "group-name" },
        icon("group"),
        html("span", {}, "Group ", html("b", {}, group.name)),
        html("small", {}, `${count(members.length, "member")} listed`),
      ),
      html("ul", {}, rows),
    ),
  ];
}

export class Overview {
  /** @type {Map<string, number>} The rows that each section may show. */
  #room = new Map();
  #redraw;
  #setFilter;

  /**
   * @param {() => void} redraw
   * @param {(filter: Filter) => void} setFilter
   */
  constructor(redraw, setFilter) {
    this.#redraw = redraw;
    this.#setFilter = setFilter;
  }

  /**
   * @param {import("./cluster.js").Cluster} cluster
   * @param {Filter} filter
   */
  draw(cluster, filter) {
    const all = [...cluster.items.values()];
    const items = filtered(all, filter);
    const head = html(
      "div",
      { class: "page-head" },
      html("h1", { id: "title", tabindex: -1 }, "Releases"),
      this.#filters(all, filter, cluster.settings?.namespace ?? ""),
    );
    const narrowing =
      cluster.settings?.narrowing &&
      html("p", { class: "muted narrowing" }, cluster.settings.narrowing);
    if (items.length === 0) {
      const why = !cluster.isFilled
        ? "Reading the cluster…"
        : all.length > 0
          ? "No Deployment matches the filter."
          : `There are no Deployments ${cluster.settings?.selector ? "with these labels" : "here yet"}.`;
      return [head, narrowing, html("p", { class: "card empty" }, why)];
    }
    const tones = items.map(toneOf);
    const blocks = blocksOf(items);
    return [
      head,
      narrowing,
      html(
        "dl",
        { class: "tiles" },
        tiles.map((tile) => {
          const number = tones.filter((tone) => tile.tones.includes(tone)).length;
          return html(
            "div",
            { class: `card tile ${number > 0 ? tile.tones[0] : "paused"}` },
            html("dt", {}, icon(tile.tones[0]), tile.label),
            html("dd", {}, number.toLocaleString("en")),
          );
        }),
      ),
      ...sections.map((section) => this.#section(section, blocks, cluster.now())),
    ];
  }

  /**
   * @param {Item[]} all
   * @param {Filter} filter
   * @param {string} onlyNamespace The one that the dashboard is confined to, if any.
   */
  #filters(all, filter, onlyNamespace) {
    const namespaces = [
      ...new Set([filter.namespace, ...all.map((item) => item.explanation.namespace)]),
    ]
      .filter((each) => each && each !== onlyNamespace)
      .sort();
    /** @param {keyof Filter} field */
    const set = (field) => (/** @type {Event} */ event) =>
      this.#setFilter({ ...filter, [field]: /** @type {HTMLInputElement} */ (event.target).value });
    return html(
      "div",
      { class: "filters", role: "search" },
      html(
        "label",
        { class: "search" },
        icon("search"),
        html("input", {
          id: "text",
          type: "search",
          value: filter.text,
          placeholder: "Filter by name, image or cause",
          "aria-label": "Filter by text",
          "aria-keyshortcuts": "/",
          autocomplete: "off",
          oninput: set("text"),
        }),
      ),
      html(
        "select",
        { "aria-label": "Namespace", oninput: set("namespace") },
        html("option", { value: "" }, onlyNamespace || "All namespaces"),
        namespaces.map((each) =>
          html(
            "option",
            { value: each, "data-key": each, selected: each === filter.namespace },
            each,
          ),
        ),
      ),
    );
  }

  /**
   * @param {(typeof sections)[number]} section
   * @param {Block[]} allBlocks
   * @param {number} now
   */
  #section({ id, title, tones, empty }, allBlocks, now) {
    const blocks = allBlocks.filter((block) =>
      tones.some((tone) => tone === byUrgency[block.urgency]),
    );
    const total = blocks.reduce((sum, block) => sum + block.items.length, 0);
    const room = this.#room.get(id) ?? rowsAtOnce;
    const rows = [];
    let left = room;
    for (const block of blocks) {
      if (left <= 0) break;
      rows.push(...rowsOf(block, left, now));
      left -= block.items.length;
    }
    const showMore = () => {
      this.#room.set(id, room + rowsAtOnce);
      this.#redraw();
    };
    return html(
      "section",
      { id, "data-key": id, "aria-labelledby": `${id}-title` },
      html("h2", { id: `${id}-title` }, title, " ", html("small", {}, total.toLocaleString("en"))),
      total === 0
        ? html("p", { class: "card empty" }, empty)
        : html("ul", { class: "card rows" }, rows),
      total > room &&
        html(
          "button",
          { id: `more-${id}`, class: "more", onclick: showMore },
          `Show more (${count(total - room, "other")})`,
        ),
    );
  }
}

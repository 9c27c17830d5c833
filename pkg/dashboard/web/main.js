// Keeps the page in step with its address and with the cluster.

import { addressedFilter, addressedRelease, addressOfList } from "./address.js";
import { Cluster, OpenRelease } from "./cluster.js";
import { html, update } from "./dom.js";
import { countNeedingPerson, Overview } from "./overview.js";
import { badge, notice } from "./parts.js";
import { drawRelease } from "./release.js";
import { sentence } from "./words.js";

const refreshPeriodMs = 500;

const page = /** @type {HTMLElement} */ (document.getElementById("page"));
const cluster = new Cluster();
let filter = addressedFilter();
/** @type {OpenRelease | undefined} */
let open;

const overview = new Overview(draw, (changed) => {
  filter = changed;
  history.replaceState(null, "", addressOfList(filter));
  draw();
});

/** @returns {import("./words.js").Standing} */
function liveness() {
  if (cluster.trouble || open?.isOutOfDate()) return { tone: "failed", label: "Out of date" };
  return cluster.isFilled
    ? { tone: "done", label: "Live" }
    : { tone: "rolling", label: "Connecting" };
}

function topBar() {
  const { settings } = cluster;
  const scope = [
    settings?.cluster,
    settings?.namespace,
    settings?.selector,
    settings?.readOnly && "read-only",
  ];
  return html(
    "header",
    {},
    html(
      "a",
      { class: "brand", href: "#/" },
      html("img", { src: "/icon.svg", alt: "" }),
      "deployment-controller",
    ),
    html(
      "span",
      { class: "scope" },
      scope.map((each) => each && html("span", {}, each)),
    ),
    badge(liveness()),
  );
}

function draw() {
  const { trouble } = cluster;
  const waiting = countNeedingPerson([...cluster.items.values()]);
  const title = `${trouble ? "Out of date · " : ""}${open ? `${open.name} · ` : waiting > 0 ? `(${waiting}) ` : ""}Releases`;
  if (document.title !== title) document.title = title;
  update(page, [
    topBar(),
    html(
      "div",
      { class: "trouble", role: "alert" },
      trouble &&
        notice(
          "failed",
          trouble.title,
          html(
            "p",
            {},
            `What you see is from ${new Date(trouble.since).toLocaleTimeString()}. The page keeps trying.`,
          ),
          html("p", {}, sentence(trouble.cause)),
        ),
    ),
    html(
      "main",
      { "data-key": open ? `${open.namespace}/${open.name}` : "" },
      open ? drawRelease(open, cluster, addressOfList(filter)) : overview.draw(cluster, filter),
    ),
  ]);
}

function followAddress() {
  const left = open;
  left?.leave();
  const named = addressedRelease();
  open = named && new OpenRelease(named.namespace, named.name);
  if (!open) filter = addressedFilter();
  document.querySelector("dialog")?.close();
  draw();
  void open?.refreshIfDue(cluster).then(draw);
  // Back in the list, the keyboard goes on from the row that was opened.
  const row = left && !open ? document.getElementById(`row-${left.namespace}/${left.name}`) : null;
  if (!row) scrollTo(0, 0);
  (row ?? document.getElementById("title"))?.focus();
}

async function refresh() {
  await cluster.refresh();
  setTimeout(refresh, refreshPeriodMs);
  draw();
  if (await open?.refreshIfDue(cluster)) draw();
}

addEventListener("hashchange", followAddress);
addEventListener("keydown", (event) => {
  const field = document.getElementById("text");
  if (event.key !== "/" || !field || event.target === field) return;
  event.preventDefault();
  field.focus();
});
followAddress();
void refresh();

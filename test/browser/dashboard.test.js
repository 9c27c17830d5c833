// The cluster has the releases of hack/demo-releases.sh. The tests run in this order, and those
// that change a release come after those that look at it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { browser, button, expectText, open, panel, photograph, row } from "./browser.js";
import {
  create,
  deployment,
  explain,
  kubectl,
  playGateway,
  prefix,
  release,
  startDashboard,
  startRelay,
} from "./cluster.js";

const dashboard = process.env.DASHBOARD;
const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const names = (locator) => locator.locator(".who b").allInnerTexts();

after(() => browser.close());

test("a route's share of the requests is shown", async (t) => {
  await kubectl(["apply", "-f", inProject("test/support/cluster/gateway-crds.yaml")]);
  await kubectl(["apply", "-k", inProject("deploy/routes")]);
  await kubectl("wait crd --all --for=condition=Established");
  await kubectl("create service clusterip routed --tcp=80");
  await create({
    apiVersion: "gateway.networking.k8s.io/v1",
    kind: "HTTPRoute",
    metadata: { name: "routed" },
    spec: {
      parentRefs: [{ name: "front" }],
      rules: [{ backendRefs: [{ name: "routed", port: 80, weight: 1 }] }],
    },
  });
  await release("routed", { canary: "10% manual", route: "httproute/routed" });
  const page = await open(t, `${dashboard}#/default/routed`);
  await expectText(
    panel(page, "Requests"),
    /10% canary 90% stable Set on httproute\/routed\./,
    () => playGateway("routed"),
  );
  await photograph(page, "routed");
  await kubectl("delete deployment routed");
  await expectText(page.getByRole("status"), /There is no such Deployment/);
  assert.equal(await page.getByRole("button").count(), 0);
});

test("the overview has gates, failures and stalls first, and a group together", async (t) => {
  const page = await open(t, dashboard);
  await expectText(
    row(page, "shop/checkout"),
    /At a gate Step 2 of 3: waiting for promotion.*localhost\/checkout:1\.9\.0/,
  );
  await expectText(row(page, "payments/ledger"), /Aborted.*error-rate < 5%/);
  await expectText(row(page, "search/indexer"), /Stalled.*cannot pull its image/);
  await expectText(
    page.locator("#rolling .group"),
    /Group front 2 members listed catalog.*Step 2 of 3: baking.*storefront.*Step 2 of 3: baking/,
  );
  assert.deepEqual(await names(page.locator("main")), [
    "checkout",
    "ledger",
    "indexer",
    "suggest",
    "catalog",
    "storefront",
    "invoices",
  ]);
  assert.equal(await page.title(), "(3) Releases");
  await photograph(page, "overview");
});

test("the filters are in the address, and the keyboard is enough", async (t) => {
  const page = await open(t, dashboard);
  await page.getByLabel("Namespace").selectOption("search");
  assert.deepEqual(await names(page.locator("main")), ["indexer", "suggest"]);
  await page.keyboard.press("/");
  await page.keyboard.type("PULL-error");
  await page.reload();
  await expectText(page.locator(".who b"), /^indexer$/);

  await page.keyboard.press("/");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expectText(page.locator("main .notice"), /ImagePullBackOff.*cannot pull its image/);
  await photograph(page, "stalled");
  await page.goBack();
  await expectText(page.locator(":focus"), /^indexer search Stalled/);
  await page.getByLabel("Filter by text").fill("nothing like it");
  await expectText(page.locator("main"), /No Deployment matches the filter/);
});

test("a release shows its steps, pods, checks and changes", async (t) => {
  const page = await open(t, `${dashboard}#/shop/checkout`);
  await expectText(
    panel(page, "Steps"),
    /1 pod.*passed 2 25% 2 pods · until promoted waiting for promotion.* 3 50%/,
  );
  await expectText(
    panel(page, "Pods"),
    /Canary · revision 2 2 of 2 ready Stable · revision 1 6 of 6 ready/,
  );
  await expectText(panel(page, "Requests"), /25% canary 75% stable This is an estimate/);
  await expectText(
    panel(page, "Checks"),
    /error-rate < 5% Passing Canary limit 0% .*latency < 1\.5x Passing Canary limit 0\.06 0\.04 Stable 0\.04/,
  );
  await expectText(
    panel(page, "What changes"),
    /removed localhost\/checkout:1\.8\.2 added localhost\/checkout:1\.9\.0 ConfigMap checkout added EXPRESS_PAY changed CURRENCIES removed LEGACY_CART/,
  );
  await photograph(page, "release");

  await page.goto(`${dashboard}#/search/suggest`);
  await expectText(panel(page, "Test"), /Job smoke-.* waits until it has passed/);
  await expectText(panel(page, "In a terminal"), /logs job\/smoke-/);
  await photograph(page, "testing");
});

test("a check's chart has the canary beyond the limit, and stable within it", async (t) => {
  const page = await open(t, `${dashboard}#/payments/ledger`, { colorScheme: "dark" });
  const chart = page.locator(".check", { hasText: "error-rate" });
  await expectText(chart, /Failed/);
  const end = (part) =>
    chart
      .locator(part)
      .first()
      .evaluate((element) => element.getBoundingClientRect().right);
  assert.ok(
    (await end("i.stable")) < (await end("line")) && (await end("line")) < (await end("i.canary")),
  );
  await expectText(panel(page, "History"), /Revision 2 Aborted.*error-rate.*Revision 1/);
  await photograph(page, "aborted-dark");
});

test("it fits a phone, in light and in dark", async (t) => {
  const backgrounds = new Set();
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(t, dashboard, { colorScheme, viewport: { width: 360, height: 740 } });
    for (const [name, view] of Object.entries({ overview: "#/", release: "#/shop/checkout" })) {
      await page.goto(dashboard + view);
      await expectText(page.locator("main"), name === "release" ? /History/ : /Needs a person/);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      await photograph(page, `phone-${name}-${colorScheme}`);
    }
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  assert.equal(backgrounds.size, 2);
});

test("a user who may only get and list sees one namespace, live, and why there is no command", async (t) => {
  await kubectl(
    "-n shop create role looker --verb=get,list --resource=deployments,replicasets,pods",
  );
  await kubectl("-n shop create rolebinding looker --role=looker --user=looker");
  await kubectl("config set-context looker --cluster=local --user=admin --namespace=shop");
  const { address } = await startDashboard(t, "--as=looker --context=looker");
  const page = await open(t, address);
  await expectText(page.locator(".who b"), /^checkout catalog storefront$/);
  await expectText(page.locator("main"), /Only the namespace shop is shown/);
  await create(deployment("shop", "newcomer", { replicas: 0 }));
  await row(page, "shop/newcomer").waitFor();
  await expectText(page.locator("header"), /Live/);

  await row(page, "shop/checkout").click();
  await expectText(
    page.locator(".commands"),
    /You may not patch replicasets\/status in the namespace shop/,
  );
  assert.ok(await button(page, "Promote").isDisabled());
  await photograph(page, "no-right");
});

test("--read-only hides the commands, and a selector narrows the list", async (t) => {
  await kubectl("-n shop label deployment checkout team=cart");
  const page = await open(t, (await startDashboard(t, "--read-only -l team=cart")).address);
  await expectText(page.locator(".who b"), /^checkout$/);
  await kubectl("-n shop label deployment catalog team=cart");
  await expectText(page.locator(".who b"), /^checkout catalog$/);
  await row(page, "shop/checkout").click();
  await panel(page, "Steps").waitFor();
  assert.equal(await page.getByRole("button").count(), 0);
});

test("promote, abort and retry ask first, and name the revision and the step", async (t) => {
  const page = await open(t, `${dashboard}#/shop/checkout`);
  const dialog = page.getByRole("dialog");
  await button(page, "Promote").click();
  await expectText(
    dialog,
    /Promote revision 2 of shop\/checkout at step 2 of 3\? It goes on to step 3: 50%, for 10m/,
  );
  await photograph(page, "question");
  await page.keyboard.press("Enter");
  await dialog.waitFor({ state: "detached" });
  assert.equal((await explain("shop", "checkout")).canary.step, 2, "a second Enter must cancel");

  for (const [verb, question, effect] of [
    ["Promote", /at step 2 of 3/, /checkout promoted to step 3 of 3/],
    ["Abort", /at step 3 of 3/, /checkout aborted at step 3 of 3/],
    ["Retry", /starts again at step 1/, /checkout started again at step 1/],
  ]) {
    await button(page, verb).click();
    await expectText(dialog, question);
    await button(page, `${verb} revision 2`).click();
    await expectText(page.getByRole("status"), effect);
    await expectText(panel(page, "History"), new RegExp(`${verb} at step \\d, by admin`));
  }
});

test("a question about a step that has passed meanwhile promotes nothing", async (t) => {
  const page = await open(t, `${dashboard}#/shop/catalog`);
  await button(page, "Promote").click();
  await expectText(
    page.getByRole("dialog"),
    /Promote the group front\?.*shop\/catalog at step 2 of 3.*shop\/storefront at step 2 of 3/,
  );
  await kubectl("deploy promote group/front -n shop");
  await button(page, "Promote group front").click();
  await expectText(
    page.getByRole("dialog"),
    /catalog is at step 3 of 3 .* you were shown step 2 of 3/,
  );
  const { canary } = await explain("shop", "catalog");
  assert.deepEqual([canary.step, canary.finishing], [3, false]);
  await photograph(page, "refused");
});

test("the question names the member that moves, if another is ahead of it", async (t) => {
  await kubectl([
    "-n",
    "shop",
    "annotate",
    "--overwrite",
    "deployment/storefront",
    `${prefix}canary=25% manual, 50% manual, 75% manual`,
  ]);
  await kubectl("-n shop set image deployment/storefront main=localhost/storefront:4.2.0");
  const page = await open(t, `${dashboard}#/shop/catalog`);
  await expectText(
    panel(page, "Group front"),
    /catalog step 3 of 3 .*storefront step 1 of 3 At a gate/,
  );
  await button(page, "Promote").click();
  await expectText(
    page.getByRole("dialog"),
    /catalog is ahead of its group.*Promote revision 3 of shop\/storefront at step 1 of 3\. It goes on to step 2/,
  );
  await photograph(page, "group-question");
  await button(page, "Promote group front").click();
  await expectText(page.getByRole("status"), /command storefront promoted to step 2 of 3\.$/);
});

test("the canary that a paused template has left can be aborted", async (t) => {
  await release("resting", { canary: "1 manual" });
  const page = await open(t, `${dashboard}#/default/resting`);
  await expectText(panel(page, "Steps"), /waiting for promotion/);
  await kubectl("rollout pause deployment/resting");
  await kubectl("set image deployment/resting main=localhost/app:3");
  await expectText(panel(page, "In a terminal"), /abort resting --revision=2.*rollout resume/);
  await expectText(panel(page, "Requests"), /50% canary 50% stable/);
  await button(page, "Abort").click();
  await button(page, "Abort revision 2").click();
  await expectText(page.getByRole("status"), /resting aborted at step 1 of 1/);
});

test("text from the cluster stays text", async (t) => {
  const markup = "<img/src=x/onerror=document.title='run'><b/id=planted>";
  await release("hostile", { canary: "1 manual" }, markup);
  await kubectl(["annotate", "deployment/hostile", `${prefix}notify=${markup}`]);
  const page = await open(t, dashboard);
  await expectText(row(page, "default/hostile"), /<img\/src=x/);
  await row(page, "default/hostile").click();
  await expectText(panel(page, "What changes"), /<b\/id=planted>/);
  assert.equal(await page.locator("#planted, main img").count(), 0);
  const writeMarkup = () => (document.body.innerHTML = "<b></b>");
  const other = await browser.newPage();
  await other.goto(dashboard);
  await assert.rejects(other.evaluate(writeMarkup), /TrustedHTML/);
  await other.close();
});

test("it says when it has lost the cluster or the plugin, and catches up", async (t) => {
  const relay = await startRelay(t);
  const { address, child } = await startDashboard(t, `--server=${relay.address} -n payments`);
  const page = await open(t, address);
  await row(page, "payments/invoices").waitFor();
  relay.goSilent();
  await kubectl("-n payments delete deployment invoices");
  await expectText(page.getByRole("alert"), /This page has lost the cluster/);
  await photograph(page, "lost");
  relay.comeBack();
  await expectText(page.locator(".who b"), /^ledger$/);
  await expectText(page.locator("header"), /Live/);

  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [0, null]);
  await expectText(page.getByRole("alert"), /This page has lost its connection/);
});

test("with 2,000 Deployments it draws few rows, and still follows each one", async (t) => {
  const page = await open(t, dashboard);
  await kubectl("create namespace many");
  await Promise.all(
    [0, 1, 2, 3].map((part) =>
      create(
        ...Array.from({ length: 500 }, (_, index) =>
          deployment("many", `app-${part * 500 + index}`, { replicas: 0 }),
        ),
      ),
    ),
  );
  await page.getByLabel("Namespace").selectOption("many");
  const counted = async () =>
    (await page.locator(".tile dd").allInnerTexts()).reduce(
      (sum, each) => sum + Number(each.replace(",", "")),
      0,
    );
  await expectText({ allInnerTexts: async () => [String(await counted())] }, /^2000$/);
  assert.ok((await page.locator(".row").count()) <= 150);

  const keyMs = await page.getByLabel("Filter by text").evaluate((field) => {
    const start = performance.now();
    field.value = "app-1999";
    field.dispatchEvent(new Event("input"));
    return Math.round(performance.now() - start);
  });
  await expectText(page.locator(".who b"), /^app-1999$/);
  await kubectl("-n many delete deployment app-1999");
  const deleted = Date.now();
  await expectText(page.locator("main"), /No Deployment matches/);
  t.diagnostic(
    `filtering took ${keyMs} ms, and a deletion showed after ${Date.now() - deleted} ms`,
  );
});

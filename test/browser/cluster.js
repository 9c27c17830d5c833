// The cluster under test, as kubectl and the plugin reach it.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";

export const prefix = "deployment-controller.io/";

export function kubectl(words, input = "") {
  return new Promise((resolve, reject) => {
    const argv = typeof words === "string" ? words.split(" ") : words;
    const child = execFile("kubectl", argv, (error, output) =>
      error ? reject(error) : resolve(output),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

export const create = (...items) =>
  kubectl("create -f -", JSON.stringify({ apiVersion: "v1", kind: "List", items }));

export const explain = async (namespace, name) =>
  JSON.parse(await kubectl(`deploy explain ${name} -n ${namespace} -o json`));

export function deployment(namespace, name, { replicas = 2, settings = {} } = {}) {
  const annotations = Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [prefix + key, value]),
  );
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { namespace, name, annotations },
    spec: {
      replicas,
      strategy: { rollingUpdate: { maxSurge: "100%" } },
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: [{ name: "main", image: "localhost/app:1" }] },
      },
    },
  };
}

// Rolls out a first version in the namespace "default", and then starts the release of `image`.
export async function release(name, settings, image = "localhost/app:2") {
  await create(deployment("default", name, { settings }));
  await kubectl(`rollout status deployment/${name} --timeout=90s`);
  await kubectl(["set", "image", `deployment/${name}`, `main=${image}`]);
}

// Runs another dashboard until the test ends.
export async function startDashboard(test, flags) {
  const child = spawn("kubectl-deploy", ["dashboard", "--port=0", ...flags.split(" ")], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  test.after(() => child.kill());
  for await (const address of createInterface({ input: child.stdout })) return { address, child };
  throw new Error(`the dashboard with ${flags} printed no address`);
}

// A way to the apiserver that can go silent, as a VPN does. Its old connections then stay dead.
export async function startRelay(test) {
  const server = new URL(await kubectl("config view -o jsonpath={.clusters[0].cluster.server}"));
  const sockets = [];
  let isSilent = false;
  const relay = createServer((near) => {
    const far = connect(Number(server.port), server.hostname);
    for (const each of [near, far]) sockets.push(each.on("error", () => {}));
    if (!isSilent) near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  test.after(() => {
    for (const each of sockets) each.destroy();
    relay.close();
  });
  return {
    address: `https://127.0.0.1:${relay.address().port}`,
    goSilent() {
      isSilent = true;
      for (const each of sockets) each.unpipe();
    },
    comeBack() {
      isSilent = false;
    },
  };
}

// Does once what a gateway and the endpoints controller would do for the HTTPRoute `name`.
// Simulated pods have no addresses, so they get no endpoints by themselves.
export async function playGateway(name) {
  const read = async (what) => JSON.parse(await kubectl(`get ${what} -o json`));
  const [route, services, pods] = await Promise.all([
    read(`httproute/${name}`),
    read("services"),
    read(`pods -l app=${name}`),
  ]);
  const items = services.items
    .filter((service) => service.spec.selector?.app === name)
    .map(({ metadata, spec }) => ({
      apiVersion: "discovery.k8s.io/v1",
      kind: "EndpointSlice",
      metadata: { name: metadata.name, labels: { "kubernetes.io/service-name": metadata.name } },
      addressType: "IPv4",
      ports: [{ name: "", port: 80 }],
      endpoints: pods.items
        .filter((pod) =>
          Object.entries(spec.selector).every(([key, value]) => pod.metadata.labels[key] === value),
        )
        .map((pod, index) => ({
          addresses: [`192.0.2.${index + 1}`],
          conditions: { ready: true },
          targetRef: { kind: "Pod", name: pod.metadata.name },
        })),
    }));
  await kubectl("apply -f -", JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  const conditions = ["Accepted", "ResolvedRefs"].map((type) => ({
    type,
    status: "True",
    reason: type,
    message: "",
    observedGeneration: route.metadata.generation,
    lastTransitionTime: "2026-01-01T00:00:00Z",
  }));
  const status = {
    parents: [
      { parentRef: route.spec.parentRefs[0], controllerName: "example.com/gateway", conditions },
    ],
  };
  await kubectl([
    "patch",
    `httproute/${name}`,
    "--subresource=status",
    "--type=merge",
    "--patch",
    JSON.stringify({ status }),
  ]);
}

// Run by hack/test-upgrade.sh. A newer apiserver fills new defaults into the templates that it
// reads from etcd. Taking one of those for a change would restart every pod in the cluster.

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <nlohmann/json.hpp>
#include <span>
#include <sstream>

#include "test/support/cluster/daemon.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/tenant.h"
#include "test/support/cluster/webhook.h"

namespace kube::test {
namespace {

// Patches for a pod's spec that leave much to the server's defaults.
constexpr std::string_view kPodSpecs = R"({
  "plain": {},
  "probes": {"containers": [{"name": "main", "image": "app:1", "ports": [{"containerPort": 80}],
    "readinessProbe": {"httpGet": {"port": 80}}, "livenessProbe": {"grpc": {"port": 81}},
    "lifecycle": {"preStop": {"sleep": {"seconds": 1}}}}]},
  "resources": {"containers": [{"name": "main", "image": "app",
    "resources": {"limits": {"cpu": "0.5", "memory": "1073741824"}, "requests": {"memory": "1e6"}},
    "env": [{"name": "CPU", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}},
            {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]}]},
  "volumes": {"volumes": [
    {"name": "a", "emptyDir": {"sizeLimit": "1Gi"}}, {"name": "b", "hostPath": {"path": "/b"}},
    {"name": "c", "secret": {"secretName": "c"}}, {"name": "d", "configMap": {"name": "d"}},
    {"name": "e", "projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]}},
    {"name": "f", "ephemeral": {"volumeClaimTemplate": {"spec": {
      "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1G"}}}}}}]},
  "sidecar": {"initContainers": [{"name": "proxy", "image": "proxy:1", "restartPolicy": "Always",
    "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}}}]},
  "placement": {"hostNetwork": true, "affinity": {}, "tolerations": [{"operator": "Exists"}],
    "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "zone", "labelSelector": {},
                                   "whenUnsatisfiable": "ScheduleAnyway"}]}})";

std::vector<std::string> ReleaseFolders() {
  const char* setting = std::getenv("KUBE_RELEASES");
  std::istringstream list(setting != nullptr ? setting : "");
  std::vector<std::string> folders;
  for (std::string folder; std::getline(list, folder, ':');) folders.push_back(folder);
  if (folders.size() < 2) throw std::runtime_error("KUBE_RELEASES must name at least two folders");
  return folders;
}

// No ReplicaSet controller runs, so nothing but a Deployment controller changes a ReplicaSet.
class Upgrade : public ::testing::Test {
 protected:
  static void Populate(const Tenant& tenant) {
    const Json specs = Json::parse(kPodSpecs);
    for (const auto& spec : specs.items()) {
      Json extra;
      extra["spec"]["template"]["spec"] = spec.value();
      tenant.Create(spec.key(), 2, "app:1", extra.dump());
    }
    for (const auto& spec : specs.items()) {
      Await(spec.key(), [&] { return !tenant.ActiveSizes(spec.key()).empty(); });
      tenant.AwaitObserved(spec.key());
    }
  }

  // A ReplicaSet's generation rises with every change to its spec.
  std::map<std::string, int64_t> Generations() const {
    std::map<std::string, int64_t> generations;
    for (const Json& each : plane.api().List({kReplicaSets})) {
      generations[TextAt(each, "/metadata/namespace") + "/" + TextAt(each, "/metadata/name")] =
          NumberAt(each, "/metadata/generation");
    }
    return generations;
  }

  std::vector<Json> Templates() const {
    std::vector<Json> templates;
    for (const Json& each : plane.api().List({kDeployments})) {
      templates.push_back(At(each, "/spec/template"));
    }
    return templates;
  }

  // An annotation raises the generation, so its being observed proves a pass on what is stored now.
  void ProvokePasses() {
    Json patch;
    patch["metadata"]["annotations"]["pass"] = std::to_string(++passes);
    for (const Tenant* tenant : {&by_built_in, &by_us, &by_us_edited}) {
      for (const Json& each : plane.api().List({kDeployments, tenant->ns()})) {
        tenant->Edit(TextAt(each, "/metadata/name"), patch.dump());
        tenant->AwaitObserved(TextAt(each, "/metadata/name"));
      }
    }
  }

  const std::vector<std::string> releases = ReleaseFolders();
  ControlPlane plane{releases.front()};
  const Tenant by_built_in{plane, "by-built-in"};
  const Tenant by_us{plane, "by-us"};
  const Tenant by_us_edited{plane, "by-us-edited"};
  int passes = 0;
};

TEST_F(Upgrade, CreatesAndResizesNothing) {
  Process& built_in = plane.Start("built-in", plane.ControllerManager("deployment"));
  Populate(by_built_in);
  built_in.Kill();

  const Account account = CreateDaemonAccount(plane, "default");
  const std::vector<std::string> flags = {"--leader-elect=false"};
  auto daemon = std::make_unique<Daemon>(plane, account, flags);
  Populate(by_us);
  {
    const Webhook webhook(plane, by_us_edited.ns(), InjectSidecar);
    Populate(by_us_edited);
  }
  const std::map<std::string, int64_t> original = Generations();
  ASSERT_EQ(original.size(), plane.api().List({kDeployments}).size());

  for (const std::string& release : std::span(releases).subspan(1)) {
    SCOPED_TRACE(release);
    const Json templates = Templates();
    plane.StopApiserver();
    plane.UseRelease(release);
    plane.StartApiserver();

    ProvokePasses();
    ASSERT_EQ(Generations(), original) << "by the daemon that kept running";

    EXPECT_EQ(daemon->Terminate(), 0);
    daemon = std::make_unique<Daemon>(plane, account, flags);
    ProvokePasses();
    ASSERT_EQ(Generations(), original) << "by a daemon started after the upgrade";

    std::cout << TextAt(Json::parse(*plane.api().client().GetPath("/version")), "/gitVersion")
              << " changed " << Json::diff(templates, Templates()).size()
              << " fields of the templates, and all " << original.size()
              << " ReplicaSets are as they were" << std::endl;
  }

  for (const Tenant* tenant : {&by_built_in, &by_us, &by_us_edited}) {
    tenant->SetImage("plain", "app:2");
    tenant->AwaitSizes("plain", {{"app:1", 2}, {"app:2", 1}});
  }
}

}  // namespace
}  // namespace kube::test

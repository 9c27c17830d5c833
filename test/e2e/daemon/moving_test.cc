// The steps of docs/moving.md, on objects that are made by hand as Argo Rollouts and Flagger leave
// them. Neither controller runs.

#include <algorithm>
#include <future>
#include <optional>

#include "test/e2e/daemon/plugin_fixture.h"
#include "test/support/cluster/gateway.h"

namespace kube::test {
namespace {

class Moving : public PluginTest {
 protected:
  static constexpr size_t kReplicas = 3;

  // The garbage collector learns of kinds at its start, and then only every 30 s.
  void DefineKind(const api::Resource& kind) {
    Json definition = Json::parse(R"({
      "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
      "spec": {"scope": "Namespaced", "versions": [{"served": true, "storage": true, "schema": {
        "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}})");

    definition["metadata"]["name"] = std::string(kind.plural) + '.' + std::string(kind.group);
    definition["spec"]["group"] = kind.group;
    definition["spec"]["names"] = {{"plural", kind.plural}, {"kind", kind.kind}};
    definition["spec"]["versions"][0]["name"] = kind.version;
    const std::string file = folder.Write("definition.json", definition.dump());
    tenant.Kubectl({"apply", "-f", file});
    tenant.Kubectl({"wait", "--for=condition=Established", "-f", file});
    collector_.emplace(plane.ControllerManager("garbagecollector"), folder / "collector.log");
  }

  // Returns the object as the server has it. One without a kind is a Deployment.
  Json Apply(Json object) const {
    object.emplace("apiVersion", "apps/v1");
    object.emplace("kind", "Deployment");
    return Json::parse(
        tenant.Kubectl({"apply", "-o", "json", "-f", folder.Write("object.json", object.dump())}));
  }

  static Json OwnedBy(const Json& owner, Json object) {
    object["metadata"]["ownerReferences"] = Json::array({{{"apiVersion", owner["apiVersion"]},
                                                          {"kind", owner["kind"]},
                                                          {"name", owner["metadata"]["name"]},
                                                          {"uid", owner["metadata"]["uid"]},
                                                          {"controller", true}}});
    return object;
  }

  static Json ServiceFor(const std::string& name, const std::string& app) {
    return {{"apiVersion", "v1"},
            {"kind", "Service"},
            {"metadata", {{"name", name}}},
            {"spec",
             {{"selector", {{"app", app}}},
              {"ports", Json::array({{{"name", "http"}, {"port", 80}}})}}}};
  }

  static Json AutoscalerOf(const Json& target) {
    const Json& name = target["metadata"]["name"];
    return {{"apiVersion", "autoscaling/v2"},
            {"kind", "HorizontalPodAutoscaler"},
            {"metadata", {{"name", name}}},
            {"spec",
             {{"maxReplicas", 9},
              {"scaleTargetRef",
               {{"apiVersion", target["apiVersion"]}, {"kind", target["kind"]}, {"name", name}}}}}};
  }

  // Converts what the cluster has of these kinds, and returns the path of the result.
  std::string ConvertLive(const std::string& kinds) const {
    const std::string live = folder.Write(
        "live.yaml", tenant.Kubectl({"get", kinds, "-o", "yaml", "--show-managed-fields"}));
    return folder.Write("plain.yaml",
                        OutputOf(KubectlDeploy(folder / "no-kubeconfig", {"convert", "-f", live})));
  }

  // The ready pods behind the Service "web".
  size_t Serving() const {
    std::string selector;
    const Json service = plane.api().Get({kServices, tenant.ns(), "web"});
    for (const auto& [key, value] : At(service, "/spec/selector").items())
      selector += (selector.empty() ? "" : ",") + key + '=' + value.get<std::string>();
    if (selector.empty()) return 0;
    return std::ranges::count_if(plane.api().List({kPods, tenant.ns()}, selector),
                                 [](const Json& pod) {
                                   return At(pod, "/metadata/deletionTimestamp").is_null() &&
                                          TextAt(ConditionOf(pod, "Ready"), "/status") == "True";
                                 });
  }

  // Runs kubectl with each of `commands`, and waits until only the new Deployment's pods are left.
  // Returns the fewest pods that served meanwhile.
  size_t FewestServingDuring(const std::vector<std::vector<std::string>>& commands) const {
    Await("the earlier controller's pods", [&] { return Serving() == kReplicas; });
    std::future<void> move = std::async(std::launch::async, [&] {
      for (const std::vector<std::string>& command : commands) tenant.Kubectl(command);
      Await("the end of the earlier pods", [&] {
        return plane.api().List({kPods, tenant.ns()}).size() == kReplicas;
      });
    });
    size_t fewest = kReplicas;
    while (move.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
      fewest = std::min(fewest, Serving());
    move.get();
    return std::min(fewest, Serving());
  }

  // Makes what Argo Rollouts leaves around `rollout`, follows the manual, and starts a release.
  void MoveFromArgo(const Json& rollout) {
    Apply(OwnedBy(rollout, Manifest("web", kReplicas, "app:1", R"({
    "kind": "ReplicaSet", "metadata": {"name": "web-7d4b", "labels": {"app": "web", "rollouts-pod-template-hash": "7d4b"}},
    "spec": {"selector": {"matchLabels": {"rollouts-pod-template-hash": "7d4b"}},
             "template": {"metadata": {"labels": {"rollouts-pod-template-hash": "7d4b"}}}}})")));
    Apply(AutoscalerOf(rollout));
    for (const char* name : {"web", "web-canary"}) {
      Apply(ServiceFor(name, "web"));
      plane.api().MergePatch({kServices, tenant.ns(), name}, Json::parse(R"({
      "metadata": {"annotations": {"argo-rollouts.argoproj.io/managed-by-rollouts": "web"}},
      "spec": {"selector": {"rollouts-pod-template-hash": "7d4b"}}})"));
    }

    const std::string plain = ConvertLive("rollouts,deployments,replicasets,services,hpa");
    EXPECT_EQ(FewestServingDuring(
                  {{"patch", "rollout", "web", "--type=json", "-p",
                    R"([{"op": "replace", "path": "/spec/strategy", "value": {"canary": {}}}])"},
                   {"patch", "service", "web", "-p",
                    R"({"spec": {"selector": {"rollouts-pod-template-hash": null}}})"},
                   {"apply", "-f", plain},
                   {"scale", "deployment", "web", "--replicas=3"},
                   {"rollout", "status", "deployment/web"},
                   {"delete", "rollout", "web"},
                   {"delete", "service", "web-canary"}}),
              kReplicas);
    EXPECT_EQ(tenant.Kubectl(
                  {"get", "hpa", "-o", "jsonpath={.items[*].spec.scaleTargetRef['kind','name']}"}),
              "Deployment web");
    tenant.SetImage("web", "app:2");
    AwaitGate("web", "step 1", {{"app:1", 2}, {"app:2", 1}});
  }

 private:
  std::optional<Process> collector_;
};

TEST_F(Moving, FromArgoRolloutsKeepsTheServiceServing) {
  DefineKind({"argoproj.io", "v1alpha1", "rollouts", "Rollout"});
  StartDaemon();
  const Json rollout = Apply(Manifest("web", kReplicas, "app:1", R"({
    "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "status": {"phase": "Healthy"},
    "spec": {"strategy": {"canary": {"stableService": "web", "canaryService": "web-canary",
                                     "steps": [{"setWeight": 30}, {"pause": {}}]}}}})"));
  MoveFromArgo(rollout);
}

// The Deployment is at 0 and no manifest has a size, so only kubectl scale gives it pods.
TEST_F(Moving, FromAnAutoscaledWorkloadRefKeepsTheServiceServing) {
  DefineKind({"argoproj.io", "v1alpha1", "rollouts", "Rollout"});
  StartDaemon();
  const Json idle =
      Manifest("web", 0, "app:1", R"({"apiVersion": "apps/v1", "kind": "Deployment"})");
  tenant.Kubectl({"create", "-f", folder.Write("idle.json", idle.dump())});
  MoveFromArgo(Apply(Json::parse(R"({
    "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "web"},
    "spec": {"workloadRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
             "strategy": {"canary": {"stableService": "web", "canaryService": "web-canary",
                                     "steps": [{"setWeight": 30}, {"pause": {}}]}}}})")));
}

TEST_F(Moving, FromFlaggerKeepsTheServiceServing) {
  DefineKind({"flagger.app", "v1beta1", "canaries", "Canary"});
  StartDaemon();
  const Json canary = Apply(Json::parse(R"({
    "apiVersion": "flagger.app/v1beta1", "kind": "Canary", "metadata": {"name": "web"},
    "spec": {"targetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
             "autoscalerRef": {"kind": "HorizontalPodAutoscaler", "name": "web"},
             "service": {"port": 80}, "analysis": {"interval": "1h", "stepWeights": [30]}},
    "status": {"phase": "Succeeded"}})"));
  Apply(AutoscalerOf(Apply(Manifest("web", 0))));
  Apply(OwnedBy(canary, AutoscalerOf(Apply(OwnedBy(canary, Manifest("web-primary", kReplicas))))));
  Apply(OwnedBy(canary, ServiceFor("web", "web-primary")));
  Apply(OwnedBy(canary, ServiceFor("web-primary", "web-primary")));
  Apply(OwnedBy(canary, ServiceFor("web-canary", "web")));

  const std::string plain = ConvertLive("canaries,deployments,services,hpa");
  EXPECT_EQ(FewestServingDuring(
                {{"patch", "canary", "web", "--type=merge", "-p",
                  R"({"spec": {"revertOnDeletion": false}, "metadata": {"finalizers": null}})"},
                 {"delete", "canary", "web", "--cascade=orphan"},
                 {"scale", "deployment", "web", "--replicas=3"},
                 {"rollout", "status", "deployment/web"},
                 {"apply", "-f", plain},
                 {"delete", "deployment/web-primary", "hpa/web-primary", "service/web-primary",
                  "service/web-canary"}}),
            kReplicas);
  tenant.SetImage("web", "app:2");
  tenant.AwaitReason("web", kCanary, "Baking");
  tenant.AwaitSizes("web", {{"app:1", 2}, {"app:2", 1}});
}

}  // namespace
}  // namespace kube::test

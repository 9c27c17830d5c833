// ConfigMaps as a part of the revision, under the shipped roles.

#include "test/e2e/daemon/canary_fixture.h"
#include "test/support/cluster/programs.h"

namespace kube::test {
namespace {

using Colours = std::map<std::string, int>;

constexpr api::Resource kConfigMaps{"", "v1", "configmaps", "ConfigMap"};
constexpr std::string_view kSwitchOff =
    R"({"metadata": {"annotations": {"deployment-controller.io/config": null}}})";

// A merge patch for a Deployment whose container has `config_map` as its environment.
std::string Reading(const std::string& config_map, const std::string& image = "app:1") {
  Json patch;
  patch["metadata"]["annotations"]["deployment-controller.io/config"] = "all";
  Json& container = patch["spec"]["template"]["spec"]["containers"][0];
  container = {{"name", "main"}, {"image", image}};
  container["envFrom"][0]["configMapRef"]["name"] = config_map;
  return patch.dump();
}

class Config : public PlanTest {
 protected:
  Config() {
    // It takes a while to find all kinds, so all tests share one.
    static const Process& collector =
        plane.Start("collector", plane.ControllerManager("garbagecollector"));
    std::ignore = collector;
  }

  Daemon& StartWithRights() {
    AddDeployedRoles(plane, account, "config");
    return StartDaemon();
  }

  void Put(const std::string& name, const std::string& colour) const {
    const Json body = {{"metadata", {{"name", name}, {"labels", {{"team", "shop"}}}}},
                       {"data", {{"COLOUR", colour}}}};
    if (plane.api().Get({kConfigMaps, tenant.ns(), name}).is_null()) {
      plane.api().Create({kConfigMaps, tenant.ns()}, body);
    } else {
      plane.api().MergePatch({kConfigMaps, tenant.ns(), name}, body);
    }
  }
  void Remove(const std::string& name) const {
    plane.api().Delete({kConfigMaps, tenant.ns(), name});
  }

  std::vector<Json> Copies() const {
    std::vector<Json> all = plane.api().List({kConfigMaps, tenant.ns()});
    std::erase_if(all, [](const Json& each) {
      return TextAt(each, "/metadata/name").find("-copy-") == std::string::npos;
    });
    return all;
  }

  // What the Deployment's pods would read if they started now.
  Colours ColoursOf(const std::string& name) const {
    Colours colours;
    for (const Json& pod : tenant.Pods(name)) {
      if (!At(pod, "/metadata/deletionTimestamp").is_null()) continue;
      const Json found =
          plane.api().Get({kConfigMaps, tenant.ns(),
                           TextAt(pod, "/spec/containers/0/envFrom/0/configMapRef/name")});
      ++colours[found.is_null() ? "missing" : TextAt(found, "/data/COLOUR")];
    }
    return colours;
  }
  void AwaitColours(const std::string& name, const Colours& wanted) const {
    Await(name + " to read " + Json(wanted).dump(), [&] { return ColoursOf(name) == wanted; });
  }
};

TEST_F(Config, TurningItOffTakesNoContentPastTheGate) {
  StartWithRights();
  Put("settings", "blue");
  Json without = Json::parse(Reading("settings"));
  without.erase("metadata");
  Deploy("web", 4, without.dump());
  tenant.Edit("web", Reading("settings"));
  Await("the copy", [&] { return tenant.ReplicaSets("web").size() == 2; });
  Give({"explain", "web", "--watch"});
  tenant.Edit("web", WithPlan("1 manual"));

  // The abort waits for the revision that the edit is about to start.
  Put("settings", "red");
  Await("the edit to be seen",
        [&] { return tenant.Deployment("web").dump().find("\"pending\"") != std::string::npos; });
  Give({"abort", "web"});
  tenant.Edit("web", kSwitchOff);
  Put("settings", "green");
  tenant.AwaitReason("web", kCanary, "AwaitingPromotion");
  AwaitColours("web", {{"blue", 3}, {"green", 1}});
}

TEST_F(Config, AnEditFollowsThePlanAndAnAbortGivesStableItsOwnContent) {
  StartWithRights();
  Put("settings", "blue");
  Deploy("web", 4, WithPlan("25% manual", Reading("settings")));
  const Json spec = tenant.Deployment("web")["spec"];

  Put("settings", "red");
  EXPECT_NE(RunToEnd(Subcommand({"explain", "web", "--watch", "--timeout=1s"})).exit_code, 0);
  AwaitColours("web", {{"blue", 3}, {"red", 1}});
  tenant.AwaitReason("web", kCanary, "AwaitingPromotion");
  const std::string said = OutputOf(Subcommand({"explain", "web"}));
  EXPECT_TRUE(Mentions(said, "settings: changes COLOUR"));
  EXPECT_EQ(said.find("blue"), std::string::npos);

  Give({"abort", "web"});
  EXPECT_EQ(tenant.Deployment("web")["spec"], spec);
  Remove("settings");
  tenant.Scale("web", 6);
  AwaitColours("web", {{"blue", 6}});
  EXPECT_EQ(tenant.Reason("web", kCanary), "Aborted");

  Put("settings", "blue");
  tenant.AwaitComplete("web");
  EXPECT_EQ(tenant.ReplicaSets("web").size(), 2);
}

TEST_F(Config, ContentThatCrashesIsTakenBackForEachDeploymentByItself) {
  StartWithRights();
  Put("settings", "blue");
  Deploy("web", 2, WithPlan("1 manual", Reading("settings")));
  Deploy("paused", 1, Reading("settings"));
  tenant.Edit("paused", R"({"spec": {"paused": true}})");
  Put("settings", "crash-loop");
  tenant.AwaitReason("web", kCanary, "Aborted");
  AwaitColours("web", {{"blue", 2}});
  EXPECT_EQ(ColoursOf("paused"), (Colours{{"blue", 1}}));
  EXPECT_EQ(Copies().size(), 3);
}

TEST_F(Config, EveryKindOfReferenceNamesABareImmutableCopy) {
  StartWithRights();
  const std::string longest(253, 'x');
  for (const std::string& name : {std::string("a"), std::string("b"), std::string("reloaded"),
                                  std::string("kube-root-ca.crt"), longest})
    Put(name, "blue");
  tenant.Kubectl({"annotate", "configmap", "reloaded", "deployment-controller.io/config=none"});
  Json patch = Json::parse(Reading(longest));
  patch["spec"]["template"]["spec"].merge_patch(Json::parse(R"({
    "initContainers": [{"name": "first", "image": "app:1",
                        "env": [{"name": "X", "valueFrom": {"configMapKeyRef": {"name": "a", "key": "COLOUR"}}}]}],
    "volumes": [{"name": "one", "configMap": {"name": "reloaded"}},
                {"name": "two", "configMap": {"name": "absent", "optional": true}},
                {"name": "three", "projected": {"sources": [
                    {"configMap": {"name": "b"}},
                    {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "COLOUR", "path": "ca"}]}}]}}]})"));
  Deploy("web", 0, patch.dump());
  Await("the ReplicaSet", [&] { return tenant.ReplicaSets("web").size() == 1; });

  const Json pod = At(tenant.ReplicaSets("web").front(), "/spec/template/spec");
  EXPECT_TRUE(TextAt(pod, "/containers/0/envFrom/0/configMapRef/name").find("-copy-") !=
              std::string::npos);
  EXPECT_TRUE(
      TextAt(pod, "/initContainers/0/env/0/valueFrom/configMapKeyRef/name").starts_with("a-copy-"));
  EXPECT_EQ(TextAt(pod, "/volumes/0/configMap/name"), "reloaded");
  EXPECT_TRUE(TextAt(pod, "/volumes/1/configMap/name").starts_with("absent-copy-"));
  EXPECT_TRUE(TextAt(pod, "/volumes/2/projected/sources/0/configMap/name").starts_with("b-copy-"));
  EXPECT_EQ(TextAt(pod, "/volumes/2/projected/sources/1/configMap/name"), "kube-root-ca.crt");
  ASSERT_EQ(Copies().size(), 3);
  for (const Json& copy : Copies()) {
    EXPECT_EQ(copy["immutable"], true);
    EXPECT_TRUE(At(copy, "/metadata/labels").is_null());
  }
  EXPECT_TRUE(
      Throughout(kQuietPeriod + seconds(1), [&] { return tenant.ReplicaSets("web").size() == 1; }));
}

TEST_F(Config, AnImageAndAnEditAreOneRevisionWhichAnUndoTakesBack) {
  StartWithRights();
  Put("settings", "blue");
  Deploy("web", 2, Reading("settings"));
  tenant.Edit("web", Reading("settings", "app:2"));
  Put("settings", "red");
  AwaitColours("web", {{"red", 2}});
  tenant.AwaitComplete("web");
  EXPECT_EQ(tenant.ReplicaSets("web").size(), 2);

  tenant.Kubectl({"rollout", "undo", "deployment/web"});
  AwaitColours("web", {{"blue", 2}});
  tenant.AwaitEvent("web", "ConfigPinned: ");
  EXPECT_EQ(tenant.ReplicaSets("web").size(), 2);

  tenant.Edit("web", R"({"spec": {"revisionHistoryLimit": 0}})");
  Await("the copy of the pruned revision to go", [&] { return Copies().size() == 1; });
  EXPECT_EQ(At(Copies().front(), "/metadata/ownerReferences").size(), 2) << "the spec names it too";
}

TEST_F(Config, NothingButAChangeOfTheDataRolls) {
  Daemon& first = StartWithRights();
  Put("settings", "blue");
  Deploy("web", 2, Reading("settings"));
  const std::set<std::string> pods = PodNames("web");

  tenant.Kubectl({"label", "configmap", "settings", "chart=2"});
  Remove("settings");
  tenant.AwaitEvent("web", "ConfigDeleted: ");
  EXPECT_EQ(first.Terminate(), 0);

  Daemon& blind = Launch(CreateDaemonAccount(plane, tenant.ns()));
  tenant.AwaitReason("web", kStalled, "ConfigUnreadable");
  EXPECT_EQ(blind.Terminate(), 0);

  StartDaemon();
  tenant.AwaitReason("web", kStalled, "");
  // A copy that is deleted with everything else comes back with its original.
  Remove(TextAt(Copies().front(), "/metadata/name"));
  tenant.AwaitEvent("web", "ConfigCopyLost: ");
  Put("settings", "blue");
  AwaitColours("web", {{"blue", 2}});
  EXPECT_TRUE(Throughout(kQuietPeriod + seconds(1), [&] {
    return PodNames("web") == pods && IsComplete(tenant.Deployment("web"));
  }));
}

TEST_F(Config, AMissingConfigMapStartsNothingButTheDeploymentStillScales) {
  StartWithRights();
  Put("settings", "blue");
  Deploy("web", 2, Reading("settings"));
  tenant.Edit("web", Reading("setings", "app:2"));
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "ConfigMissing"), "\"setings\""));
  tenant.Scale("web", 3);
  AwaitColours("web", {{"blue", 3}});
  EXPECT_FALSE(IsComplete(tenant.Deployment("web")));
  Put("setings", "red");
  AwaitColours("web", {{"red", 3}});
}

TEST_F(Config, TurningItOffWaitsForAnAbortedRelease) {
  StartWithRights();
  Put("settings", "blue");
  Deploy("web", 2, WithPlan("1 manual", Reading("settings")));
  Put("settings", "red");
  tenant.AwaitReason("web", kCanary, "AwaitingPromotion");
  Give({"abort", "web"});
  tenant.Edit("web", kSwitchOff);
  tenant.AwaitEvent("web", "ConfigSwitchWaits: ");
  EXPECT_EQ(tenant.Reason("web", kCanary), "Aborted");

  Put("settings", "green");
  AwaitColours("web", {{"blue", 1}, {"green", 1}});
  EXPECT_EQ(Copies().size(), 2) << "the new revision reads the original";
}

TEST_F(Config, ARoleThatIsBoundInOneNamespaceIsEnoughThere) {
  Launch(account, {"--namespace="}).AwaitReady();
  Put("settings", "blue");
  tenant.Create("web", 1, "app:1", Reading("settings"));
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "ConfigUnreadable"), "deploy/config"));
  EXPECT_TRUE(tenant.ReplicaSets("web").empty());

  tenant.Kubectl({"apply", "--kustomize", SourceFile("deploy/config/role")});
  tenant.Kubectl({"create", "rolebinding", "config", "--clusterrole=deployment-controller-config",
                  "--serviceaccount=" + account.ns + ':' + account.name});
  AwaitColours("web", {{"blue", 1}});
  Put("settings", "red");
  AwaitColours("web", {{"red", 1}});
}

}  // namespace
}  // namespace kube::test

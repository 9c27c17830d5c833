#include "cmd/sim-kubelet/lifecycle/config_maps.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

#include "cmd/sim-kubelet/lifecycle/requests.h"
#include "test/unit/sim_kubelet/simulated_pod.h"

namespace deployment_controller::lifecycle {
namespace {

// Each of these is a spec that names the key MODE of the ConfigMap "settings", or all of its keys.
constexpr const char* kByEnvFrom = R"({"containers": [{"name": "web", "image": "web",
    "envFrom": [{"secretRef": {"name": "other"}}, {"configMapRef": {"name": "settings"}}]}]})";
constexpr const char* kByEnv = R"({"containers": [{"name": "web", "image": "web", "env": [
    {"name": "A", "value": "a"},
    {"name": "B", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "MODE"}}}]}]})";
constexpr const char* kByVolume = R"({"containers": [{"name": "web", "image": "web"}],
    "volumes": [{"name": "data", "configMap": {"name": "settings"}}]})";
constexpr const char* kByProjection = R"({"containers": [{"name": "web", "image": "web"}],
    "volumes": [{"name": "data", "projected": {"sources": [
      {"configMap": {"name": "kube-root-ca.crt"}},
      {"configMap": {"name": "settings", "items": [{"key": "MODE", "path": "mode"}]}}]}}]})";

class ConfiguredPod : public SimulatedPod {
 protected:
  void NewPod(const char* spec) {
    pod_ = {{"metadata", {{"namespace", "shop"}, {"name", "web"}}}, {"spec", json::parse(spec)}};
    conditions_ = json::object();
  }

  void Store(const json& data) { config_maps_["settings"] = {{"data", data}}; }

  void RunFrom(int first, int last) {
    for (int second = first; second <= last; ++second) StepAt(second);
  }

  json Container(const std::string& path) { return Status("containerStatuses/0/" + path); }
};

TEST_F(ConfiguredPod, CrashesOnAWordHoweverItNamesTheConfigMap) {
  Store({{"COLOUR", "red"}, {"MODE", "retries: 2\nmode: crash-loop-3\n"}});
  for (const char* spec : {kByEnvFrom, kByEnv, kByVolume, kByProjection}) {
    SCOPED_TRACE(spec);
    NewPod(spec);
    RunFrom(0, 5);
    EXPECT_EQ(Container("state/waiting/reason"), "CrashLoopBackOff");
    EXPECT_EQ(Container("lastState/terminated/exitCode"), 3);
  }
}

TEST_F(ConfiguredPod, IgnoresKeysThatItDoesNotNameAndWordsAboutTheNode) {
  Store({{"MODE", "pull-error volume-error"}, {"OTHER", "crash-loop"}});
  for (const char* spec : {kByEnv, kByProjection}) {
    SCOPED_TRACE(spec);
    NewPod(spec);
    RunFrom(0, 1);
    EXPECT_EQ(Condition("Ready"), "True");
  }
}

TEST_F(ConfiguredPod, GivesAnEnvironmentOnlyToItsOwnContainer) {
  Store({{"MODE", "crash-loop"}});
  NewPod(kByEnvFrom);
  AddContainer("containers", "proxy");
  RunFrom(0, 5);
  EXPECT_EQ(Container("ready"), false);
  EXPECT_EQ(Status("containerStatuses/1/ready"), true);
}

TEST_F(ConfiguredPod, IsHeldUpByAnInitContainerThatCrashesOnAWord) {
  Store({{"MODE", "crash-loop"}});
  NewPod(kByEnvFrom);
  pod_["spec"]["initContainers"] = std::exchange(pod_["spec"]["containers"], json::array());
  AddContainer("containers", "main");
  RunFrom(0, 14);
  EXPECT_EQ(Container("state/waiting/reason"), "PodInitializing");

  Store({{"MODE", "fine"}});
  StepAt(15);
  EXPECT_EQ(Condition("Ready"), "True");
}

TEST_F(ConfiguredPod, ReadsNothingMoreWhileItRuns) {
  for (const char* spec : {kByEnvFrom, kByVolume}) {
    SCOPED_TRACE(spec);
    Store({{"MODE", "fine"}});
    NewPod(spec);
    StepAt(0);
    reads_ = 0;
    Store({{"MODE", "crash-loop"}});
    RunFrom(1, 20);
    EXPECT_EQ(Condition("Ready"), "True");
    EXPECT_EQ(reads_, 0);
  }
}

// A crashing container starts at seconds 1, 15 and 39.
TEST_F(ConfiguredPod, IsMendedByAnEditAtItsNextRestart) {
  Store({{"MODE", "crash-loop"}});
  NewPod(kByVolume);
  RunFrom(0, 20);
  Store({{"MODE", "fine"}});
  RunFrom(21, 38);
  EXPECT_EQ(Container("state/waiting/message"), "back-off 20s restarting failed container");

  EXPECT_EQ(StepAt(39).next, std::nullopt);
  EXPECT_EQ(Condition("Ready"), "True");
  EXPECT_EQ(Container("restartCount"), 2);
  EXPECT_EQ(Container("state/running/startedAt"), kube::api::FormatTimestamp(At(39)));
  EXPECT_EQ(StepAt(5000).status_patch, "");
}

TEST_F(ConfiguredPod, WaitsForWhatIsMissingAndThenStarts) {
  const std::string mount = R"(MountVolume.SetUp failed for volume "data" : )";
  const std::string absent = R"(configmap "settings" not found)";
  const std::string main = "spec.containers{web}";
  const struct {
    const char* spec;
    bool exists;
    const char* reason;
    Warning warning;
  } cases[] = {
      {kByEnvFrom, false, "CreateContainerConfigError", {main, "Failed", "Error: " + absent}},
      {kByEnv,
       true,
       "CreateContainerConfigError",
       {main, "Failed", "Error: couldn't find key MODE in ConfigMap shop/settings"}},
      {kByVolume, false, "ContainerCreating", {"", "FailedMount", mount + absent}},
      {kByProjection,
       true,
       "ContainerCreating",
       {"", "FailedMount", mount + "configmap references non-existent config key: MODE"}},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.spec);
    config_maps_.clear();
    if (c.exists) Store({{"OTHER", "fine"}});
    NewPod(c.spec);
    EXPECT_EQ(StepAt(0).warnings, std::vector{c.warning});
    EXPECT_EQ(StepAt(60).next, At(61));
    EXPECT_EQ(Container("state/waiting/reason"), c.reason);
    EXPECT_EQ(Status("phase"), "Pending");

    Store({{"MODE", "slow-start-5"}});
    RunFrom(61, 66);
    EXPECT_EQ(Condition("Ready"), "False");
    StepAt(67);
    EXPECT_EQ(Condition("Ready"), "True");
  }
}

TEST_F(ConfiguredPod, StartsWithoutAnOptionalConfigMap) {
  NewPod(R"({"volumes": [{"name": "data", "configMap": {"name": "settings", "optional": true}}],
      "containers": [{"name": "web", "image": "web",
                      "envFrom": [{"configMapRef": {"name": "settings", "optional": true}}]}]})");
  RunFrom(0, 1);
  EXPECT_EQ(Condition("Ready"), "True");
}

TEST_F(ConfiguredPod, RestartsOnADeletedVolumeButNotOnADeletedEnvironment) {
  for (const auto& [spec, reason, restarts] :
       {std::tuple(kByVolume, "CrashLoopBackOff", 1),
        std::tuple(kByEnvFrom, "CreateContainerConfigError", 0)}) {
    SCOPED_TRACE(spec);
    Store({{"MODE", "crash-loop"}});
    NewPod(spec);
    StepAt(0);
    config_maps_.clear();
    RunFrom(1, 20);
    EXPECT_EQ(Container("state/waiting/reason"), reason);
    EXPECT_EQ(Container("restartCount"), restarts);
    EXPECT_EQ(Status("phase"), "Running");
  }
}

TEST_F(ConfiguredPod, FailsRequestsByAWord) {
  Store({{"MODE", "http-errors-10"}});
  NewPod(kByEnvFrom);
  RunFrom(0, 1);
  EXPECT_NE(RequestMetrics({&pod_}, At(3)).find("code=\"500\"} 10\n"), std::string::npos);
}

}  // namespace
}  // namespace deployment_controller::lifecycle

// The requests of an abort, and their order, when the plan has a route.

#include <gtest/gtest.h>

#include "rollout/records/annotations.h"
#include "rollout/records/canary_command.h"
#include "rollout/records/conditions.h"
#include "rollout/records/history_entry.h"
#include "test/unit/controller/rig.h"
#include "traffic/freshness.h"

namespace deployment_controller::controller {
namespace {

using namespace std::chrono_literals;

// The Service and the HTTPRoute "web". The gateway accepts every change, and each version's Service
// has four ready endpoints.
class OneRoute final : public traffic::NetworkApi {
 public:
  OneRoute() {
    traffic::Apply({}, *traffic::Service::Decode(R"({
        "metadata": {"namespace": "default", "name": "web", "uid": "service"},
        "spec": {"selector": {"app": "web"}, "ports": [{"port": 80}]}})"),
                   network_);
    traffic::Apply({}, *traffic::Route::Decode(R"({
        "metadata": {"namespace": "default", "name": "web", "uid": "route", "generation": 1},
        "spec": {"parentRefs": [{"name": "front"}],
                 "rules": [{"backendRefs": [{"name": "web", "port": 80}]}]},
        "status": {"parents": [{"parentRef": {"name": "front"},
                                "conditions": [{"type": "Accepted", "status": "True"}]}]}})"),
                   network_);
  }

  int32_t CanaryShare() const { return network_.routes.front()->records.at("web").other_share; }
  bool HasRecord() const { return !network_.routes.front()->records.empty(); }

  void EndPodsOf(const std::string& replica_set) {
    std::erase_if(network_.slices,
                  [&](const auto& each) { return each->pods.contains(replica_set + "-aaaaa"); });
  }

  // The next write meets a conflict. The watch brings the newer route only after `waits` waits.
  void LoseNextWrite(int waits) { lag_ = waits; }

  int lists = 0;

 private:
  struct LaggingWatch final : traffic::NamespaceWatch {
    explicit LaggingWatch(OneRoute& watched) : server(watched) {}
    std::optional<traffic::Network> Read(const std::set<rollout::RouteKind>& /*kinds*/) override {
      return server.waits_left_ > 0 ? server.outdated_ : server.network_;
    }
    bool AwaitEvents() override {
      --server.waits_left_;
      return true;
    }

    OneRoute& server;
  };

  kube::Result<traffic::Reply> Make(const traffic::Change& change, bool /*dry_run*/) override {
    if (lag_ > 0) {
      waits_left_ = std::exchange(lag_, 0);
      outdated_ = network_;
      traffic::Route newer = *network_.routes.front();
      newer.id.version = kube::api::ResourceVersion("2");
      traffic::Apply(change, std::move(newer), network_);
      return kube::Error{kube::ErrorCode::kConflict, "conflict", 409};
    }
    traffic::Reply reply;
    if (const auto* edit = std::get_if<traffic::RouteEdit>(&change)) {
      traffic::Route route = *edit->route;
      route.rules = edit->rules;
      route.records.clear();
      if (edit->record) route.records.emplace(edit->deployment, *edit->record);
      reply = std::move(route);
    } else if (const auto* write = std::get_if<traffic::TwinWrite>(&change)) {
      traffic::Service twin = write->wanted;
      twin.id.uid = kube::api::Uid(twin.id.name);
      twin.labels.Set(traffic::kInUseLabel, "true");
      traffic::EndpointSlice slice{.service = twin.id.name, .ports = {""}};
      for (const char* suffix : {"-aaaaa", "-bbbbb", "-ccccc", "-ddddd"})
        slice.pods[twin.mark.value().version.replica_set + suffix] = true;
      network_.slices.push_back(std::make_shared<const traffic::EndpointSlice>(std::move(slice)));
      reply = std::move(twin);
    }
    traffic::Apply(change, reply, network_);
    return reply;
  }

  kube::Result<traffic::Network> Read(const traffic::Subject& /*subject*/,
                                      const std::set<rollout::RouteKind>& /*kinds*/) override {
    ++lists;
    waits_left_ = 0;
    return network_;
  }
  std::shared_ptr<traffic::NamespaceWatch> Watch(const std::string& /*ns*/,
                                                 Listener /*listener*/) override {
    return std::make_shared<LaggingWatch>(*this);
  }
  kube::Result<std::vector<traffic::Holding>> ListHoldings() override {
    return std::vector<traffic::Holding>();
  }
  std::shared_ptr<void> WatchHoldings(
      std::function<void(const traffic::Holding&)> /*found*/) override {
    return nullptr;
  }
  kube::Result<std::map<std::string, std::string>> ListWorkloads(
      const traffic::Subject& /*subject*/, const apps::StringMap& /*selector*/) override {
    return std::map<std::string, std::string>();
  }
  kube::Result<traffic::KnownPorts> ListPorts(const traffic::Subject& /*subject*/) override {
    return traffic::KnownPorts();
  }
  std::vector<std::string> ListPodCounters(const traffic::Subject& /*subject*/) override {
    return {};
  }

  traffic::Network network_;
  traffic::Network outdated_;  // What the watch shows while it has waits left.
  int lag_ = 0;
  int waits_left_ = 0;
};

fixtures::Scene SettledWithRoute() {
  fixtures::Scene scene("v1", 4, /*max_surge=*/1, /*max_unavailable=*/0);
  scene.deployment.annotations.Set(rollout::kCanaryPlan, "25% manual");
  scene.deployment.annotations.Set(rollout::kRoute, "httproute/web");
  scene.Add("v1", 4, 4).labels.Set(apps::kHashLabel, "first");
  return scene;
}

class RoutedAbort : public testing::Test {
 protected:
  void SetUp() override {
    rig_.Run(1s);
    rig_.scene.ChangeImage("v2");
    for (int second = 0; second < 20; ++second) {
      rig_.Run(1s);
      canary().status = {canary().generation, canary().size, canary().size, canary().size};
    }
    ASSERT_EQ(rig_.ReasonOf(rollout::kCanary), "AwaitingPromotion");
    ASSERT_EQ(route_.CanaryShare(), 250);
  }

  void SendAbort() {
    const auto now = std::chrono::floor<std::chrono::milliseconds>(rig_.clock.Wall());
    const rollout::CanaryCommand command{"id", rollout::CanaryCommand::Verb::kAbort,
                                         rollout::CanaryRecordOf(canary()).value().place,
                                         now + 10s};
    canary().annotations.Set(rollout::kCanaryCommand,
                             rollout::OwnAnnotationValue(canary().id.name, command.ToString()));
    rig_.Sync();
  }

  apps::ReplicaSet& canary() { return rig_.scene.replica_sets.at(1); }

  OneRoute route_;
  Rig rig_{SettledWithRoute(), Mode::kManage, /*managed=*/true, &route_};
};

TEST_F(RoutedAbort, GivesUpItsWorkerAndItsLaneOnceTheCanaryHasNoRequests) {
  SendAbort();
  EXPECT_EQ(rig_.RunOnePass(), fixtures::Lines{"patch"});
  EXPECT_EQ(route_.CanaryShare(), 0);
  EXPECT_EQ(rig_.last_report.abort, rollout::AbortCause::kCommand);

  rig_.queue.Add("default/another", kube::workqueue::Lane::kCritical);
  EXPECT_EQ(rig_.queue.TryGet(), "default/another");

  EXPECT_EQ(rig_.queue.GetStats().depth, 1);  // It has asked for its next pass at once.
  rig_.Run(100ms);
  EXPECT_EQ(rig_.ReasonOf(rollout::kCanary), "Aborted");
}

TEST_F(RoutedAbort, ShowsNoProblemOfARouteThatItHasStoppedWatching) {
  rig_.scene.deployment.annotations.Set(rollout::kRoute, "httproute/missing, httproute/web");
  rig_.scene.deployment.paused = true;
  SendAbort();
  rig_.scene.ChangeImage("v3");
  route_.EndPodsOf(canary().id.name);
  for (int left = 300; left > 0 && route_.HasRecord(); --left) {
    rig_.Run(100ms);
    for (apps::ReplicaSet& each : rig_.scene.replica_sets)
      each.status = {each.generation, each.size, each.size, each.size};
  }
  EXPECT_FALSE(route_.HasRecord());
  EXPECT_EQ(rig_.ReasonOf(rollout::kStalled), "");
}

TEST_F(RoutedAbort, StillAnswersAnEditThatCameWithIt) {
  ++rig_.scene.deployment.generation;
  SendAbort();
  rig_.RunOnePass();
  EXPECT_EQ(route_.CanaryShare(), 0);
  EXPECT_EQ(rig_.scene.deployment.status.observed_generation, rig_.scene.deployment.generation);
}

TEST_F(RoutedAbort, ReachesTheRouteEvenIfItsRecordHasUsedUpTheTurn) {
  SendAbort();
  rig_.on_request = [&] { rig_.clock.Advance(1s); };
  EXPECT_EQ(rig_.RunOnePass(), fixtures::Lines{"patch"});
  EXPECT_EQ(route_.CanaryShare(), 0);
}

TEST_F(RoutedAbort, WaitsForTheWatchAfterAConflictOnTheRoute) {
  route_.LoseNextWrite(/*waits=*/3);
  SendAbort();
  rig_.Run(1s);
  EXPECT_EQ(route_.CanaryShare(), 0);
  EXPECT_EQ(route_.lists, 0);
}

TEST_F(RoutedAbort, AsksTheServerIfTheWatchStaysBehind) {
  route_.LoseNextWrite(/*waits=*/1'000'000);
  SendAbort();
  rig_.Run(1s);
  EXPECT_EQ(route_.CanaryShare(), 0);
  EXPECT_EQ(route_.lists, 1);
}

TEST_F(RoutedAbort, StoresItsHistoryWithItsRecord) {
  SendAbort();
  EXPECT_EQ(std::ranges::count(rig_.Run(1s), "patch"), 1);
  const rollout::HistoryEntry entry = rollout::HistoryOn(canary()).back();
  const apps::Condition* shown =
      FindCondition(rig_.scene.deployment.status.conditions, rollout::kLastFailure);
  ASSERT_NE(shown, nullptr);
  EXPECT_EQ(entry.reason, "AbortRequested");
  EXPECT_EQ(entry.reason, shown->reason);
  EXPECT_EQ(entry.cause, shown->message);
}

TEST_F(RoutedAbort, LetsItsHistoryWaitForTheDiagnosisOfAnUnavailableCanary) {
  canary().status.ready = canary().status.available = 0;
  SendAbort();
  rig_.RunOnePass();
  EXPECT_EQ(rollout::HistoryOn(canary()).back().reason, "");
  rig_.Run(1s);
  EXPECT_EQ(rollout::HistoryOn(canary()).back().reason, "AbortRequested");
}

}  // namespace
}  // namespace deployment_controller::controller

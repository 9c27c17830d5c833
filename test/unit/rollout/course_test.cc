#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <string>

#include "rollout/planner/choose_goal.h"
#include "rollout/traffic/course.h"
#include "test/support/fixtures/router.h"
#include "test/unit/rollout/planned_scene.h"

namespace deployment_controller::rollout {
namespace {

// Four replicas behind a route that has `share` for the canary, and has drained.
struct RoutedScene : PlannedScene {
  RoutedScene(std::string_view plan, int32_t stable_pods, int32_t canary_pods, int32_t share)
      : PlannedScene(plan, 4, stable_pods, canary_pods) {
    deployment.annotations.Set(kRoute, "httproute/web");
    if (plan.starts_with("preview")) deployment.max_surge = {4};
    traffic.sides = {{"stable", {kAllRequests - share, kAllRequests - share, stable_pods}},
                     {"canary", {share, share, canary_pods}}};
    Route();
  }

  void Route() {
    facts.router = std::make_shared<fixtures::FixedRouter>(traffic);
    StoreRecords();
  }
  void Command(CanaryCommand::Verb verb) { Give(verb, record().place); }
  void Abort() { Command(CanaryCommand::Verb::kAbort); }

  // The keeper and the two shares, and then the sizes of stable and the canary that the goal has.
  std::string Decision() {
    Route();
    const rollout::Snapshot snapshot = Snapshot();
    const Rollout rollout = ViewOf(snapshot);
    const Split split = CourseOf(rollout).value_or(Course()).split;
    const Goal goal = GoalOf(rollout);
    const std::string shares = split.keeper + ' ' + std::to_string(split.keeper_share) + '/' +
                               std::to_string(split.other_share);
    return (split.keeper.empty() ? "as written" : shares) + (split.exclusive ? " pinned" : "") +
           ", " + std::to_string(goal.SizeOf(rollout.Claimed("stable"))) + '+' +
           std::to_string(goal.SizeOf(rollout.Claimed("canary")));
  }

  Traffic traffic{.engaged = true, .by_pods = 0};
};

TEST(Course, HasASplitAndSizesForEachSituation) {
  using Verb = CanaryCommand::Verb;
  const auto nothing = [](RoutedScene&) {};
  const auto abort = [](RoutedScene& s) { s.Abort(); };
  const auto pinned = [](RoutedScene& s) { s.traffic.pinned = "stable"; };
  const auto by_selector = [](RoutedScene& s) {
    s.deployment.annotations.Set(kRoute, "service/web");
    s.traffic.pinned = "stable";
    s.Route();
  };
  const struct {
    const char* situation;
    const char* plan;
    int32_t stable;
    int32_t canary;
    int32_t share;
    std::function<void(RoutedScene&)> change;
    const char* want;
  } rows[] = {
      {"the route is pinned", "10% manual", 4, 0, 0, nothing, "stable 1000/0, 4+1"},
      {"that has not drained", "10% manual", 4, 0, 0, [](auto& s) { s.traffic.settled = false; },
       "stable 1000/0, 4+0"},
      {"the canary is up", "10% manual", 4, 1, 0, nothing, "stable 900/100, 4+1"},
      {"it has no endpoints", "10% manual", 4, 1, 0,
       [](auto& s) { s.traffic.sides["canary"].endpoints = 0; }, "stable 1000/0, 4+1"},
      {"a gateway objects", "10% manual", 4, 1, 0, [](auto& s) { s.traffic.objection = "no"; },
       "stable 1000/0, 4+1"},
      {"the surge allows only a stage", "75% manual", 4, 1, 0, nothing, "stable 750/250, 4+1"},
      {"that stage has drained", "75% manual", 4, 1, 250, nothing, "stable 750/250, 3+3"},
      {"the canary has lost its pod", "10% manual", 4, 1, 100,
       [](auto& s) { s.canary().status.available = 0; }, "stable 1000/0, 4+1"},
      {"stable has lost its pods", "10% manual", 4, 1, 100,
       [](auto& s) { s.stable().status.available = 0; }, "stable 0/0, 4+1"},
      {"an abort beside a full stable", "10% manual", 4, 1, 100, abort, "stable 1000/0, 4+1"},
      {"that has drained", "10% manual", 4, 1, 0, abort, "stable 1000/0, 4+0"},
      {"the canary has gone", "10% manual", 4, 0, 0, abort, "as written, 4+0"},
      {"an abort beside a shrunken stable", "100% manual", 1, 4, 1000, abort, "stable 0/0, 4+4"},
      {"the pods would raise the share", "55% manual", 2, 3, 550, abort, "stable 84/0, 4+3"},
      {"the Service does not select stable", "10% manual", 4, 0, 0,
       [](auto& s) {
         s.Abort();
         s.traffic.unselected = {"stable"};
       },
       "stable 1000/0, 4+0"},
      {"and stable has shrunk", "100% manual", 1, 4, 1000,
       [](auto& s) {
         s.Abort();
         s.traffic.unselected = {"stable"};
       },
       "stable 250/750, 4+4"},
      {"another workload shares the Service", "10% manual", 4, 1, 0,
       [](auto& s) {
         s.traffic.problem = "spot";
         s.traffic.unfaithful = true;
       },
       "stable 0/0, 4+0"},
      {"the annotation is removed", "25% manual", 4, 1, 250,
       [](auto& s) { s.deployment.annotations.Erase(kRoute); }, "as written, 3+1"},
      {"the last step is passed", "10% manual", 4, 1, 100,
       [](auto& s) { s.Command(Verb::kPromote); }, "as written, 4+4"},
      {"a new rule goes by pods while stable lacks some", "50% manual", 3, 2, 500,
       [](auto& s) {
         s.traffic.by_pods = kAllRequests;
         s.stable().status.available = 1;
       },
       "stable 500/500, 3+2"},
      {"a preview begins", "preview manual", 4, 0, 0, nothing, "stable 1000/0 pinned, 4+4"},
      {"its stable has no ready pod", "preview manual", 4, 4, 0,
       [&](auto& s) {
         pinned(s);
         s.stable().status.available = 0;
       },
       "stable 0/0, 4+4"},
      {"it is aborted", "preview manual", 4, 4, 0,
       [&](auto& s) {
         pinned(s);
         s.Abort();
       },
       "stable 1000/0 pinned, 4+0"},
      {"it is aborted, and somebody has deleted its Service", "preview manual", 4, 4, 0,
       [&](auto& s) {
         pinned(s);
         s.Abort();
         s.traffic.sides.erase("canary");
       },
       "stable 1000/0 pinned, 4+0"},
      {"it loses its annotation", "preview manual", 4, 4, 0,
       [&](auto& s) {
         pinned(s);
         s.deployment.annotations.Erase(kRoute);
       },
       "stable 1000/0 pinned, 4+0"},
      {"a smaller step follows", "preview manual, 25% manual", 4, 4, 0,
       [&](auto& s) {
         pinned(s);
         s.Command(Verb::kPromote);
       },
       "stable 1000/0 pinned, 4+1"},
      {"a switch follows", "preview manual, 100% manual", 4, 4, 0,
       [&](auto& s) {
         pinned(s);
         s.Command(Verb::kPromote);
       },
       "stable 0/1000, 4+4"},
      {"nothing follows", "preview manual", 4, 4, 0,
       [&](auto& s) {
         pinned(s);
         s.Command(Verb::kPromote);
       },
       "canary 1000/0 pinned, 4+4"},
      {"a Service switches", "preview manual, 100% manual", 4, 4, 0,
       [&](auto& s) {
         by_selector(s);
         s.Command(Verb::kPromote);
       },
       "stable 0/1000 pinned, 4+4"},
      {"a Service goes on by pods", "preview manual, 25% manual", 4, 4, 0,
       [&](auto& s) {
         by_selector(s);
         s.Command(Verb::kPromote);
       },
       "stable 1000/0 pinned, 4+1"},
      {"a Service that selects only the canary cannot go on by pods", "preview manual, 25% manual",
       4, 4, 0,
       [&](auto& s) {
         by_selector(s);
         s.traffic.unselected = {"stable"};
         s.Command(Verb::kPromote);
       },
       "stable 1000/0 pinned, 4+0"},
      {"a Service that misses the canary cannot go by pods", "25% manual", 4, 0, 0,
       [](auto& s) {
         s.deployment.annotations.Set(kRoute, "service/web");
         s.traffic = {.unselected = {"canary"}};
       },
       "as written, 4+0"},
      {"a Service takes the place of a route while stable has shrunk", "preview manual", 1, 4, 1000,
       [](auto& s) { s.deployment.annotations.Set(kRoute, "service/web"); }, "stable 0/0, 4+4"},
      {"a Service switches back", "preview manual", 4, 4, 1000,
       [&](auto& s) {
         by_selector(s);
         s.traffic.pinned = "canary";
         s.Abort();
       },
       "stable 1000/0 pinned, 4+4"},
  };
  for (const auto& row : rows) {
    RoutedScene scene(row.plan, row.stable, row.canary, row.share);
    row.change(scene);
    EXPECT_EQ(scene.Decision(), row.want) << row.situation;
  }
}

}  // namespace

}  // namespace deployment_controller::rollout

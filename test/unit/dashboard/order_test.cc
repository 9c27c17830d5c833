#include "dashboard/order.h"

#include <gmock/gmock.h>

namespace deployment_controller::dashboard {
namespace {

const Order::Seen kShown{"web-a", {.revision = 7, .attempt = 1, .step = 2}, 3};

bool Covers(const std::string& command, const std::map<std::string, Order::Seen>& found) {
  const kube::Result<Order> order =
      Order::Parse(R"({"command": ")" + command + R"(", "name": "web", "revision": 7, "seen": [
      {"name": "web", "replicaSet": "web-a", "revision": 7, "attempt": 1, "step": 2, "steps": 3},
      {"name": "api", "replicaSet": "web-a", "revision": 7, "attempt": 1, "step": 2, "steps": 3}]})");
  std::vector<commands::Target> targets;
  targets.reserve(found.size());
  for (const auto& [name, now] : found) {
    targets.push_back({.name = name,
                       .canary = {.id = {.name = now.replica_set}},
                       .record = {.place = now.place}});
    targets.back().record.steps = now.steps;
  }
  return static_cast<bool>(order->Covers(targets));
}

TEST(Order, LetsNothingGoOnThatThePersonHasNotSeen) {
  const Order::Seen others[] = {{"web-b", {7, 1, 2}, 3},
                                {"web-a", {8, 1, 2}, 3},
                                {"web-a", {7, 2, 2}, 3},
                                {"web-a", {7, 1, 3}, 3},
                                {"web-a", {7, 1, 2}, 2}};
  for (const char* command : {"promote", "promote --full", "retry"}) {
    EXPECT_TRUE(Covers(command, {{"web", kShown}, {"api", kShown}})) << command;
    EXPECT_FALSE(Covers(command, {{"web", kShown}, {"newcomer", kShown}})) << command;
    for (const Order::Seen& other : others) {
      EXPECT_FALSE(Covers(command, {{"web", other}})) << command;
      EXPECT_FALSE(Covers(command, {{"web", kShown}, {"api", other}})) << command;
    }
  }
}

TEST(Order, AbortsAtAnyStep) {
  EXPECT_TRUE(Covers("abort", {{"web", {"web-a", {7, 2, 3}, 3}}, {"newcomer", kShown}}));
}

TEST(Order, RefusesWhatIsNotWhole) {
  for (const char* text :
       {"", "[]", R"({"command": "delete", "name": "web", "revision": 7, "seen": []})",
        R"({"command": "abort", "name": "web", "seen": []})",
        R"({"command": "abort", "name": "", "revision": 7, "seen": []})",
        R"({"command": "promote", "name": "web", "revision": 7, "seen": [{"name": "web"}]})"}) {
    EXPECT_FALSE(Order::Parse(text)) << text;
  }
}

}  // namespace
}  // namespace deployment_controller::dashboard

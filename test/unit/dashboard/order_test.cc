#include "dashboard/order.h"

#include <gmock/gmock.h>

namespace deployment_controller::dashboard {
namespace {

using rollout::CanaryPlace;

constexpr CanaryPlace kShown{.revision = 7, .attempt = 1, .step = 2};

bool Covers(const std::string& command, const std::map<std::string, CanaryPlace>& found) {
  const kube::Result<Order> order =
      Order::Parse(R"({"command": ")" + command + R"(", "name": "web", "seen": [
      {"name": "web", "revision": 7, "attempt": 1, "step": 2},
      {"name": "api", "revision": 7, "attempt": 1, "step": 2}]})");
  std::vector<commands::Target> targets;
  targets.reserve(found.size());
  for (const auto& [name, place] : found)
    targets.push_back({.name = name, .record = {.place = place}});
  return static_cast<bool>(order->Covers(targets));
}

TEST(Order, LetsNothingGoOnThatThePersonHasNotSeen) {
  for (const char* command : {"promote", "promote --full", "retry"}) {
    EXPECT_TRUE(Covers(command, {{"web", kShown}, {"api", kShown}})) << command;
    EXPECT_FALSE(Covers(command, {{"web", kShown}, {"newcomer", kShown}})) << command;
    for (const CanaryPlace other :
         {CanaryPlace{8, 1, 2}, CanaryPlace{7, 2, 2}, CanaryPlace{7, 1, 3}}) {
      EXPECT_FALSE(Covers(command, {{"web", other}})) << command;
      EXPECT_FALSE(Covers(command, {{"web", kShown}, {"api", other}})) << command;
    }
  }
}

TEST(Order, AbortsTheSameRevisionAtAnyStep) {
  EXPECT_TRUE(Covers("abort", {{"web", {7, 2, 3}}, {"newcomer", kShown}}));
  EXPECT_FALSE(Covers("abort", {{"web", {8, 1, 2}}}));
}

TEST(Order, RefusesWhatIsNotWhole) {
  for (const char* text :
       {"", "[]", R"({"command": "delete", "name": "web", "seen": []})",
        R"({"command": "promote", "name": "web", "seen": []})",
        R"({"command": "promote", "name": "web", "seen": [{"name": "web", "revision": "7"}]})"}) {
    EXPECT_FALSE(Order::Parse(text)) << text;
  }
}

}  // namespace
}  // namespace deployment_controller::dashboard

#include "traffic/testers.h"

#include <algorithm>
#include <cstdint>
#include <variant>

#include "kube/util/text.h"
#include "traffic/forks.h"
#include "traffic/testers_fit.h"

namespace deployment_controller::traffic {
namespace {

// It is from 101 to 999, and never a round number such as people choose.
int32_t TestersWeight(const TestersHeader& header) {
  int32_t sum = 0;
  for (const char c : header.ToString()) sum = (sum * 31 + static_cast<unsigned char>(c)) % 899;
  const int32_t weight = 101 + sum;
  return weight % 5 == 0 ? weight + 1 : weight;
}

}  // namespace

std::optional<TestersHeader> TestersHeaderOf(const Rule& rule) {
  if (!rule.name.empty() || rule.backends.size() != 2 || rule.matches.empty() ||
      rule.matches.front().headers.empty())
    return std::nullopt;
  const Demand& last = rule.matches.front().headers.back();
  const auto asks_for_it = [&](const Match& each) {
    return std::ranges::count(each.headers, last) > 0;
  };
  const Backend& users = rule.backends.front();
  const Backend& twin = rule.backends.back();
  const TestersHeader header{last.name, last.value};
  if (!last.is_exact || !std::ranges::all_of(rule.matches, asks_for_it) || users.service.empty() ||
      twin.service.empty() || users.weight != 0 || twin.weight != TestersWeight(header))
    return std::nullopt;
  return header;
}

std::vector<TestersRule> WantedTesters(const Layout& layout, const RouteInPlay& route,
                                       const rollout::Split& split,
                                       const std::function<bool(const Fork&)>& is_warm) {
  const std::optional<TestersHeader>& header = layout.subject.testers;
  if (!header || !split.admits_testers || !route.is_named) return {};
  if (!MisfitOfTesters(layout, route).empty()) return {};
  std::vector<TestersRule> wanted;
  for (size_t index = 0; index < route.forks.size(); ++index) {
    const Rule& rule = route.route->rules[index];
    for (const Fork& fork : route.forks[index]) {
      if (fork.total == 0) continue;
      const Ptr<Service> twin = layout.TwinOf(fork.service, split.other);
      if (!twin || layout.ReadyEndpoints(twin->id.name) == 0) return {};
      const std::string& name = twin->id.name;
      if (!is_warm(fork) && std::ranges::count(route.testers, name, &TestersRule::twin) == 0)
        return {};
      const std::string rest = UsersBackend(fork, rule, route.record).rest;
      wanted.push_back({.header = *header,
                        .source = rule.fingerprint,
                        .backends = {{fork.service, 0, rest}, {name, TestersWeight(*header), rest}},
                        .matches = rule.matches.size()});
    }
  }
  return wanted;
}

void SetTesters(const RouteInPlay& route, const std::vector<TestersRule>& wanted, RouteEdit& edit) {
  if (wanted == route.testers && (wanted.empty() || route.route->testers_come_last)) return;
  std::vector<TestersRule>& all = edit.testers.emplace(route.route->testers);
  std::erase_if(
      all, [&](const TestersRule& each) { return std::ranges::count(route.testers, each) > 0; });
  all.insert(all.end(), wanted.begin(), wanted.end());
}

void DescribeTesters(const RouteInPlay& route, const std::vector<TestersRule>& wanted,
                     Write& write) {
  const RouteEdit& edit = std::get<RouteEdit>(write.change);
  if (!edit.testers) return;
  const std::string name = route.route->Name().ToString();
  const std::string what = wanted.empty() ? "no testers of " + name + " to the canary"
                                          : "the requests of " + name + " with the header \"" +
                                                kube::Printable(wanted.front().header.ToString()) +
                                                "\" to the canary";
  if (edit.rules == route.route->rules) {
    write.description = "send " + what;
    write.events.clear();
  }
  write.events.push_back({"RoutingTesters", "Sending " + what, /*warning=*/false});
}

}  // namespace deployment_controller::traffic

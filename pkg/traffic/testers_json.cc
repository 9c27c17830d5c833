#include "traffic/testers_json.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "traffic/match_json.h"
#include "traffic/testers.h"

namespace deployment_controller::traffic {

Json TestersRuleFor(Json source, const TestersHeader& header, RouteKind kind) {
  if (!source.is_object()) return {};
  Json matches = MatchesIn(source, kind);
  for (Json& match : matches) {
    if (!match.is_object()) match = Json::object();
    Json headers = Items(match, "headers");
    headers.push_back({{"type", "Exact"}, {"name", header.name}, {"value", header.value}});
    match["headers"] = std::move(headers);
  }
  source["matches"] = std::move(matches);
  source.erase("backendRefs");
  return source;
}

void SeparateTesters(const Json& stored, Route& route) {
  std::vector<Rule> all = std::exchange(route.rules, {});
  for (size_t place = 0; place < all.size(); ++place) {
    const std::optional<TestersHeader> header = TestersHeaderOf(all[place]);
    if (!header) {
      route.testers_come_last = route.testers.empty();
      route.rules.push_back(std::move(all[place]));
      continue;
    }
    route.testers.push_back({.header = *header,
                             .backends = all[place].backends,
                             .matches = all[place].matches.size(),
                             .place = place});
  }
  if (route.testers.empty()) return;

  const Json users = UsersRulesIn(stored, route);
  for (TestersRule& each : route.testers) {
    Json own = stored[each.place.value_or(0)];
    own.erase("backendRefs");
    for (size_t index = 0; index < users.size() && each.source.empty(); ++index) {
      if (TestersRuleFor(users[index], each.header, route.kind) == own)
        each.source = route.rules[index].fingerprint;
    }
  }
}

Json UsersRulesIn(const Json& stored, const Route& route) {
  Json rules = Json::array();
  for (size_t place = 0; place < stored.size(); ++place) {
    const auto is_here = [&](const TestersRule& each) { return each.place == place; };
    if (std::ranges::none_of(route.testers, is_here)) rules.push_back(stored[place]);
  }
  return rules;
}

}  // namespace deployment_controller::traffic

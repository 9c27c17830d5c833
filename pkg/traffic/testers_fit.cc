#include "traffic/testers_fit.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "kube/util/text.h"

namespace deployment_controller::traffic {
namespace {

// The Gateway API's limits. A copy has as many matches and filters as its source, so those fit.
constexpr size_t kMostRules = 16;
constexpr size_t kMostMatchesOfRoute = 128;
constexpr size_t kMostHeaders = 16;

// Each of our matches is compared with each of a rival's, and a tenant chooses how many there are.
constexpr size_t kMostComparisons = 50'000;

std::string RuleNumber(size_t index) { return "rule " + std::to_string(index + 1); }

// A more exact hostname ranks before any rule. But a route without one takes the listener's.
bool ShareRequests(const Route& a, const Route& b) {
  const auto same_listener = [](const Attachment& x, const Attachment& y) {
    return x.parent == y.parent &&
           (x.section.empty() || y.section.empty() || x.section == y.section);
  };
  return a.kind == b.kind &&
         std::ranges::find_first_of(a.attachments, b.attachments, same_listener) !=
             a.attachments.end() &&
         (a.hostnames.empty() || b.hostnames.empty() ||
          std::ranges::find_first_of(a.hostnames, b.hostnames) != a.hostnames.end());
}

class TestersFitter {
 public:
  TestersFitter(const Layout& layout, const RouteInPlay& in_play, const TestersHeader& header)
      : layout_(layout), in_play_(in_play), route_(*in_play.route), header_(header) {}

  std::string Misfit() const {
    for (size_t index = 0; index < route_.rules.size(); ++index) {
      if (std::string misfit = MisfitOfRule(index); !misfit.empty()) return misfit;
    }
    if (std::string lack = LackOfRoom(); !lack.empty()) return lack;
    if (Comparisons() > kMostComparisons)
      return "shares its requests with too many matches of other routes to tell where the testers' "
             "rules would rank: the limit is " +
             std::to_string(kMostComparisons) + " pairs";
    for (size_t index = 0; index < route_.rules.size(); ++index) {
      if (std::string rival = IsSource(index) ? RivalOf(index) : ""; !rival.empty()) return rival;
    }
    return "";
  }

 private:
  bool IsSource(size_t index) const {
    return std::ranges::any_of(in_play_.forks[index],
                               [](const Fork& each) { return each.total > 0; });
  }

  // A weight that is too low to be split has no fork.
  bool SharesWithOthers(size_t index) const {
    if (IsSource(index)) {
      return std::ranges::any_of(in_play_.forks[index], [](const Fork& each) {
        return each.total > 0 && each.has_neighbours;
      });
    }
    return std::ranges::any_of(route_.rules[index].backends, [&](const Backend& each) {
      return each.weight != 0 && layout_.services.contains(each.service);
    });
  }

  std::string MisfitOfRule(size_t index) const {
    const Rule& rule = route_.rules[index];
    if (SharesWithOthers(index))
      return "has another backend in " + RuleNumber(index) + ", which would lose its testers";
    if (!IsSource(index)) return "";
    // Any kind of policy may name a rule as its sectionName, and we can know only a few kinds.
    if (!rule.name.empty()) {
      return "calls " + RuleNumber(index) + " \"" + kube::Printable(rule.name, 253) +
             "\". The testers' rule cannot have that name too, and would escape any policy that "
             "attaches to it. If none does, remove the name";
    }
    for (const Match& match : rule.matches) {
      if (match.HasHeader(header_.name))
        return "already matches the testers' header " + header_.name + " in " + RuleNumber(index);
      if (match.headers.size() >= kMostHeaders) {
        return "has no room for the testers' header in " + RuleNumber(index) +
               ", since a match may have only " + std::to_string(kMostHeaders) + " headers";
      }
    }
    return "";
  }

  std::string LackOfRoom() const {
    size_t rules = 0;
    size_t matches = 0;
    for (size_t index = 0; index < route_.rules.size(); ++index) {
      const size_t times = IsSource(index) ? 2 : 1;
      rules += times;
      matches += times * route_.rules[index].matches.size();
    }
    for (const TestersRule& each : route_.testers) {
      if (std::ranges::count(in_play_.testers, each) > 0) continue;
      ++rules;
      matches += each.matches;
    }
    const auto lack = [](size_t needed, size_t most, const char* what) {
      return "has no room for the testers' rules: it would have " + std::to_string(needed) + what +
             ", and may have only " + std::to_string(most);
    };
    if (rules > kMostRules) return lack(rules, kMostRules, " rules");
    return matches > kMostMatchesOfRoute ? lack(matches, kMostMatchesOfRoute, " matches") : "";
  }

  size_t Comparisons() const {
    size_t ours = 0;
    for (size_t index = 0; index < route_.rules.size(); ++index)
      ours += IsSource(index) ? route_.rules[index].matches.size() : 0;
    size_t theirs = 0;
    for (const Ptr<Route>& other : layout_.network.routes) {
      if (!ShareRequests(route_, *other)) continue;
      for (const Rule& rule : other->rules) theirs += rule.matches.size();
    }
    return ours * theirs;
  }

  // The sources in one route all gain a header at once, so they keep their order among themselves.
  std::string RivalOf(size_t source) const {
    for (const Ptr<Route>& other : layout_.network.routes) {
      const bool is_same = other.get() == &route_;
      if (!is_same && !ShareRequests(route_, *other)) continue;
      for (size_t index = 0; index < other->rules.size(); ++index) {
        if (is_same && IsSource(index)) continue;
        const std::string clash = ClashOf(source, *other, index);
        if (clash.empty()) continue;
        return "cannot have a testers' rule for " + RuleNumber(source) + ", which would " + clash +
               ' ' + RuleNumber(index) + (is_same ? "" : " of " + other->Name().ToString());
      }
    }
    return "";
  }

  std::string ClashOf(size_t source, const Route& other, size_t index) const {
    // A tie goes to the older route, and then to the earlier rule. The testers' rules come last.
    const auto takes = [&](const Match& ours, size_t place, const Match& theirs) {
      if (ours.Rank() != theirs.Rank()) return ours.Rank() > theirs.Rank();
      return std::tie(route_.created, route_.id.name, place) <
             std::tie(other.created, other.id.name, index);
    };
    for (const Match& match : route_.rules[source].matches) {
      Match testers = match;
      testers.headers.push_back({header_.name, header_.value});
      for (const Match& theirs : other.rules[index].matches) {
        if (!Compete(testers, theirs)) continue;
        if (theirs.HasHeader(header_.name))
          return "compete for the header " + header_.name + " with";
        if (!takes(match, source, theirs) && takes(testers, route_.rules.size(), theirs))
          return "outrank";
      }
    }
    return "";
  }

  const Layout& layout_;
  const RouteInPlay& in_play_;
  const Route& route_;
  const TestersHeader& header_;
};

}  // namespace

std::string MisfitOfTesters(const Layout& layout, const RouteInPlay& route) {
  const std::optional<TestersHeader>& header = layout.subject.testers;
  return header ? TestersFitter(layout, route, *header).Misfit() : "";
}

}  // namespace deployment_controller::traffic

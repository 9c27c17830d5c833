#include "traffic/weight_router.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include <array>
#include "rollout/traffic/route_shares.h"
#include "traffic/forks.h"
#include "traffic/testers.h"

namespace deployment_controller::traffic {
namespace {

using rollout::kAllRequests;
using rollout::Split;

class RouteWeigher {
 public:
  RouteWeigher(const Layout& layout, const RouteInPlay& route, const Passage& passage, Split split,
               Record blank)
      : layout_(layout),
        route_(route),
        passage_(passage),
        split_(std::move(split)),
        record_(std::move(blank)) {}

  void AddTo(Agenda& agenda) {
    BeginRecord();
    std::vector<Rule> rules;
    for (size_t index = 0; index < route_.forks.size(); ++index)
      rules.push_back(Reweighed(route_.route->rules[index], route_.forks[index]));
    agenda.falls_short = agenda.falls_short || falls_short_;

    RouteEdit edit{route_.route, layout_.subject.name, record_, std::move(rules)};
    const std::vector<TestersRule> testers = WantedTesters(
        layout_, route_, split_, [&](const Fork& fork) { return IsWarm(fork, split_.other); });
    SetTesters(route_, testers, edit);
    if (edit.ChangesRules()) {
      agenda.shifts.push_back(Described(std::move(edit)));
      DescribeTesters(route_, testers, agenda.shifts.back());
    } else if (!record_.forks.empty() && !SaysTheSame(route_.stored)) {
      agenda.shifts.push_back({std::move(edit), "write our record on " + name()});
    } else if (route_.route->is_borrowed && route_.stored != nullptr) {
      edit.record = *route_.stored;
      agenda.chores.push_back({std::move(edit), "give up the ownership of the rules of " + name()});
    }
  }

 private:
  std::string name() const { return route_.route->Name().ToString(); }

  void BeginRecord() {
    const Record earlier = route_.record != nullptr ? *route_.record : Record();
    record_.keeper = split_.keeper.empty() ? earlier.keeper : layout_.VersionOf(split_.keeper);
    record_.other = split_.other.empty() ? earlier.other : layout_.VersionOf(split_.other);
    record_.keeper_share = split_.keeper_share;
    record_.other_share = split_.other_share;
    record_.lenient = earlier.lenient && record_.other == earlier.other;
  }

  bool SaysTheSame(const Record* stored) const {
    const auto gist = [](const Record& each) {
      return std::tie(each.keeper, each.other, each.keeper_share, each.other_share, each.forks);
    };
    return stored != nullptr && gist(*stored) == gist(record_);
  }

  Rule Reweighed(const Rule& rule, const std::vector<Fork>& forks) {
    Rule result = rule;
    result.backends.clear();
    size_t room = kMostBackends - std::min(rule.backends.size(), kMostBackends);
    for (size_t index = 0; index < rule.backends.size(); ++index) {
      const auto fork = std::ranges::find_if(
          forks, [&](const Fork& each) { return std::ranges::count(each.members, index) > 0; });
      if (fork == forks.end()) {
        result.backends.push_back(rule.backends[index]);
      } else if (index == fork->members.front()) {
        room += fork->members.size();
        const std::vector<Backend> backends = BackendsFor(*fork, rule, room);
        room -= backends.size();
        result.backends.insert(result.backends.end(), backends.begin(), backends.end());
      }
    }
    return result;
  }

  // The user's Service stays in the rule throughout, so that a cloud balancer keeps it warm too.
  std::vector<Backend> BackendsFor(const Fork& fork, const Rule& rule, size_t room) {
    const Backend users = UsersBackend(fork, rule, route_.record);
    record_.services.insert(fork.service);
    NoteRevert(fork, rule);
    std::vector<Backend> backends = {users};
    if (split_.keeper.empty()) return backends;

    const auto [keeper_share, other_share] = room >= 3 ? PossibleShares(fork) : std::pair(0, 0);
    const bool is_split = keeper_share + other_share > 0;
    falls_short_ =
        falls_short_ || keeper_share != split_.keeper_share || other_share != split_.other_share;
    if (is_split) shifted_ = {split_.keeper, split_.other, keeper_share, other_share};
    const Weights weights = WeightsOf(fork, keeper_share, other_share);
    if (is_split) backends.front().weight = weights.users;

    std::array sides = {std::pair(split_.keeper, weights.keeper),
                        std::pair(split_.other, weights.other)};
    // The versions change their roles when a plan ends, and that alone is not worth a write.
    const auto first_twin =
        std::ranges::find_if(fork.members, [&](size_t index) { return index != fork.users; });
    if (first_twin != fork.members.end() && fork.twins.contains(split_.keeper) &&
        rule.backends[*first_twin].service ==
            CopyName(fork.service, layout_.VersionOf(split_.other))) {
      std::swap(sides[0], sides[1]);
    }
    for (const auto& [version, weight] : sides) {
      const Ptr<Service> twin = layout_.TwinOf(fork.service, version);
      if (!twin || room < 3) continue;
      // A gateway may object to a backend without endpoints. So the first change has none of those,
      // and shows whether it has anything against stable's Service.
      const bool enters = is_split || (split_.keeper_share + split_.other_share > 0 &&
                                       layout_.ReadyEndpoints(twin->id.name) > 0);
      if (!enters && !fork.twins.contains(version)) continue;
      backends.push_back({twin->id.name, weight, users.rest});
      if (!IsWarm(fork, version)) record_.cold.insert(twin->id.name);
    }
    if (backends.size() > 1) record_.forks[fork.Key(rule)] = {users.weight, Signature(backends)};
    return backends;
  }

  // The keeper's share and the other's. What a twin cannot take yet goes through the user's
  // Service, unless that does not lead to both versions.
  std::pair<int32_t, int32_t> PossibleShares(const Fork& fork) const {
    const bool keeper_can = split_.keeper_share > 0 && CanTakeRequests(fork, split_.keeper);
    const bool other_can = split_.other_share > 0 && CanTakeRequests(fork, split_.other);
    if (split_.keeper_share > 0 && split_.other_share > 0 && keeper_can != other_can &&
        !LeadsToBoth(fork.service)) {
      return keeper_can ? std::pair(kAllRequests, 0) : std::pair(0, kAllRequests);
    }
    // One twin that shares the requests with the user's Service could not be told from an author's.
    const bool is_plain =
        split_.keeper_share == kAllRequests || layout_.TwinOf(fork.service, split_.other);
    if (!is_plain || (split_.keeper_share > 0 && !keeper_can)) return {0, 0};
    return {split_.keeper_share, other_can ? split_.other_share : 0};
  }

  bool LeadsToBoth(const std::string& service) const {
    const UsersService& users = layout_.services.at(service);
    return users.Reaches(layout_.subject.Find(split_.keeper)) &&
           users.Reaches(layout_.subject.Find(split_.other));
  }

  void NoteRevert(const Fork& fork, const Rule& rule) {
    if (route_.record == nullptr || split_.keeper.empty()) return;
    const auto recorded = route_.record->forks.find(fork.Key(rule));
    is_reverted_ = is_reverted_ || (recorded != route_.record->forks.end() &&
                                    recorded->second.written != Signature(MembersOf(fork, rule)));
  }

  bool CanTakeRequests(const Fork& fork, const std::string& version) const {
    const Ptr<Service> twin = layout_.TwinOf(fork.service, version);
    if (!twin) return false;
    if (HasRequests(fork, version)) return true;
    // While the user's Service has no endpoints, no request can fare worse. And one that leads only
    // to the other version would give that every request.
    const bool is_better_than_nothing =
        layout_.ReadyEndpoints(fork.service) == 0 ||
        (version == split_.keeper &&
         !layout_.services.at(fork.service).Reaches(layout_.subject.Find(version)));
    const bool has_endpoints = layout_.ReadyEndpoints(twin->id.name) > 0;
    return IsWarm(fork, version) ? has_endpoints || is_better_than_nothing
                                 : has_endpoints && is_better_than_nothing;
  }

  static bool HasRequests(const Fork& fork, const std::string& version) {
    const auto found = fork.twins.find(version);
    return found != fork.twins.end() && found->second > 0;
  }

  // A cloud balancer needs time for a new backend, so that must have been in the route for a drain.
  bool IsWarm(const Fork& fork, const std::string& version) const {
    const std::string twin = CopyName(fork.service, layout_.VersionOf(version));
    if (!passage_.flow.twins.contains(twin)) return false;
    return passage_.settled ||
           (route_.record != nullptr && route_.record->services.contains(fork.service) &&
            (route_.record->keeper.replica_set == version ||
             route_.record->other.replica_set == version) &&
            !route_.record->cold.contains(twin));
  }

  Write Described(RouteEdit edit) const {
    Write write{std::move(edit)};
    if (is_reverted_) {
      write.events.push_back(
          {"RouteReverted", "The weights of " + name() +
                                " were changed during the plan, and are written again. If a GitOps "
                                "tool applies the route, tell it to leave its rules alone."});
    }
    if (record_.forks.empty()) {
      write.description = "put " + name() + " back";
      write.events.push_back(
          {"RouteRestored", "Put " + name() + " back as its user wrote it", /*warning=*/false});
    } else if (!shifted_) {
      write.description = "keep the versions' Services in " + name() + " without requests";
    } else {
      const std::string shares = SharesText(*shifted_);
      write.description = "send " + shares;
      write.events.push_back({"ShiftingTraffic", "Sending " + shares, /*warning=*/false});
    }
    return write;
  }

  std::string SharesText(const Split& split) const {
    const auto to = [](const std::string& version) { return " to replica set " + version; };
    const bool leads_with_other =
        !split.other.empty() && split.keeper_share + split.other_share == kAllRequests;
    std::string text =
        rollout::ShareText(leads_with_other ? split.other_share : split.keeper_share) +
        " of the requests of " + name();
    if (leads_with_other) return text + to(split.other) + ", and the rest" + to(split.keeper);
    return text + to(split.keeper) +
           (split.keeper_share < kAllRequests ? ", and the rest by pods" : "");
  }

  const Layout& layout_;
  const RouteInPlay& route_;
  const Passage& passage_;
  const Split split_;
  Record record_;
  bool falls_short_ = false;
  std::optional<Split> shifted_;  // What a rule has got. It lacks the shares of cold twins.
  bool is_reverted_ = false;
};

}  // namespace

void PlanWeights(const Layout& layout, const Drains& drains, const Split& split,
                 const Record& blank, Agenda& agenda) {
  for (const RouteInPlay& each : layout.routes) {
    // A route that the plan does not name, such as a copy, is put back. But that waits while the
    // other version is to have no requests, or would then have them all. It also waits while the
    // new version would get the requests that the old one still has to carry.
    const auto misses_a_version = [&](const std::string& name) {
      const UsersService& users = layout.services.at(name);
      const auto misses = [&](const std::string& version) {
        return !users.Reaches(layout.subject.Find(version));
      };
      return users.object && !users.selector.empty() &&
             (misses(split.keeper) ||
              (split.keeper == layout.subject.canary && misses(split.other)));
    };
    const bool follows = each.is_named || split.other_share == 0 ||
                         std::ranges::any_of(each.Services(), misses_a_version);
    RouteWeigher(layout, each, drains.passages.at(each.route->Name().ToString()),
                 follows ? split : Split(), blank)
        .AddTo(agenda);
  }
}

void PlanLeavingRoutes(const Layout& layout, const Drains& drains, const Split& split,
                       Agenda& agenda) {
  for (const RouteInPlay& each : layout.routes) {
    const std::string name = each.route->Name().ToString();
    // Without the right to list Services, only the record leads to the twins. So it goes last.
    const bool is_needed = split.keeper.empty() ? !layout.twins.empty() : each.is_named;
    if (each.stored == nullptr || each.has_twins || is_needed || !drains.passages.at(name).drained)
      continue;
    agenda.chores.push_back(
        {RouteEdit{each.route, layout.subject.name, std::nullopt, each.route->rules},
         "remove our record from " + name});
  }
}

}  // namespace deployment_controller::traffic

#include "rollout/group/barrier.h"

#include <tuple>

namespace deployment_controller::rollout {
namespace {

void FileIn(auto& ordered, bool add, const auto& entry) {
  if (add) {
    ordered.insert(entry);
  } else {
    ordered.erase(ordered.find(entry));
  }
}

void AddNamesUpTo(const auto& ranking, int32_t most, std::vector<std::string>& names) {
  for (auto each = ranking.begin(); each != ranking.end() && each->first <= most; ++each)
    names.push_back(each->second);
}

// The first `count` entries that are not about `name`.
std::vector<GroupView::Other> FirstOthers(const auto& ranking, const std::string& name,
                                          size_t count) {
  std::vector<GroupView::Other> others;
  for (auto each = ranking.begin(); each != ranking.end() && others.size() < count; ++each) {
    if (each->second != name) others.push_back({each->second, each->first});
  }
  return others;
}

}  // namespace

Barrier::Effect Barrier::Put(const std::string& name, const std::optional<Member>& member) {
  const Member before = members_[name];
  const Member after = member.value_or(Member());
  const int32_t cleared = FewestCleared();
  const int32_t abort = LatestAbort();
  const std::pair<int32_t, int32_t> steps = RangeOfSteps();

  File(name, before, /*add=*/false);
  File(name, after, /*add=*/true);
  members_[name] = after;
  if (!member) members_.erase(name);

  Effect effect{.changes_names = before != after};
  if (FewestCleared() > cleared) AddNamesUpTo(ready_, FewestCleared(), effect.must_act);
  if (LatestAbort() > abort) AddNamesUpTo(by_round_, LatestAbort(), effect.must_act);
  if (RangeOfSteps() != steps) AddNamesUpTo(by_steps_, kAllSteps, effect.must_act);
  if (after.step > 0 && (before.step == 0 || before.round != after.round)) {
    for (auto each = followers_.lower_bound({name, ""});
         each != followers_.end() && each->first == name; ++each)
      effect.must_act.push_back(each->second);
  }
  return effect;
}

GroupView Barrier::ViewFor(const std::string& name) const {
  GroupView view{.name = name_,
                 .size = size(),
                 .slowest = FirstOthers(by_cleared_, name, GroupView::kMostNamed + 1)};
  for (GroupView::Other& blocker : FirstOthers(blockers_, name, 1)) {
    view.blocker_is_paused = !members_.at(blocker.name).is_aborted;
    view.blocker = std::move(blocker);
  }
  if (!aborts_.empty()) view.abort = *aborts_.rbegin();
  if (!by_next_round_.empty()) view.next_round = by_next_round_.rbegin()->first;
  if (!by_round_.empty()) view.oldest_round = by_round_.begin()->first;

  const Member* own = Find(name);
  if (own == nullptr) return view;
  if (const auto [fewest, most] = RangeOfSteps();
      fewest != most && own->takes_part && own->step > 0)
    std::tie(view.unlike_steps, view.unlike) =
        own->steps == most ? *by_steps_.begin() : *by_steps_.rbegin();
  const Member* origin = Find(own->followed.origin);
  view.origin_runs_again =
      origin != nullptr && origin->step > 0 && origin->round > own->followed.round;
  view.origin_may_run_again = origin != nullptr && origin->takes_part && origin->is_about_to_start;
  return view;
}

const Member* Barrier::Find(const std::string& name) const {
  const auto found = members_.find(name);
  return found != members_.end() ? &found->second : nullptr;
}

// A member with the default values is in none of the sets.
void Barrier::File(const std::string& name, const Member& member, bool add) {
  if (member.takes_part) {
    FileIn(by_cleared_, add, std::pair(member.cleared, name));
    if (member.is_paused || member.is_aborted)
      FileIn(blockers_, add, std::pair(member.cleared, name));
    if (member.step > 0) FileIn(by_steps_, add, std::pair(member.steps, name));
  }
  if (member.IsReady()) FileIn(ready_, add, std::pair(member.step, name));
  if (member.oldest_round > 0) FileIn(by_round_, add, std::pair(member.oldest_round, name));
  if (member.next_round > 1) FileIn(by_next_round_, add, std::pair(member.next_round, name));
  if (member.abort.round > 0) FileIn(aborts_, add, member.abort);
  if (member.followed.round > 0) FileIn(followers_, add, std::pair(member.followed.origin, name));
}

int32_t Barrier::FewestCleared() const {
  return by_cleared_.empty() ? kAllSteps : by_cleared_.begin()->first;
}

int32_t Barrier::LatestAbort() const { return aborts_.empty() ? 0 : aborts_.rbegin()->round; }

std::pair<int32_t, int32_t> Barrier::RangeOfSteps() const {
  if (by_steps_.empty()) return {};
  return {by_steps_.begin()->first, by_steps_.rbegin()->first};
}

}  // namespace deployment_controller::rollout

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>
#include "rollout/group/member.h"
#include "rollout/model/group.h"

namespace deployment_controller::rollout {

// The members of one group, kept in order. A view is a pure function of the members, whatever the
// order in which they were put. No call looks at every member, so a group costs no more for each of
// its members as it grows.
class Barrier {
 public:
  // What a change means for the other members.
  struct Effect {
    std::vector<std::string> must_act;  // They can pass a step, or must abort or start again.
    bool changes_names = false;         // Those that wait should name other members now.
  };

  explicit Barrier(std::string name) : name_(std::move(name)) {}

  // Adds or replaces a member, or removes it if `member` is empty.
  Effect Put(const std::string& name, const std::optional<Member>& member);
  GroupView ViewFor(const std::string& name) const;

  int64_t size() const { return std::ssize(members_); }
  const Member* Find(const std::string& name) const;

 private:
  using Ranking =
      std::set<std::pair<int32_t, std::string>>;  // A number, and the member that has it.

  void File(const std::string& name, const Member& member, bool add);
  int32_t FewestCleared() const;
  int32_t LatestAbort() const;
  std::pair<int32_t, int32_t> RangeOfSteps() const;

  std::string name_;
  std::map<std::string, Member> members_;
  // These three have only members that take part.
  Ranking by_cleared_;
  Ranking blockers_;  // By what they have cleared.
  Ranking by_steps_;
  Ranking ready_;  // By their step.
  Ranking by_round_;
  Ranking by_next_round_;
  std::multiset<GroupAbort> aborts_;
  std::set<std::pair<std::string, std::string>>
      followers_;  // An origin, and a member that it took along.
};

}  // namespace deployment_controller::rollout

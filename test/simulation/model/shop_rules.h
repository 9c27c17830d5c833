#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include "test/simulation/model/pass_view.h"
#include "test/simulation/model/world.h"

namespace deployment_controller::simulation {

inline constexpr std::string_view kTakesCopies = "a revision has copies of its ConfigMaps";
inline constexpr std::string_view kOnePerContent = "one ReplicaSet per template and content";
inline constexpr std::string_view kNotAhead = "no member gets ahead of its group";
inline constexpr std::string_view kNotBesideAbort = "no member goes on beside an aborted one";
inline constexpr std::string_view kStaysAborted =
    "only a retry or a new release starts a member again";

// The rules about ConfigMaps and groups, on each write. Where there is a group, it has every
// Deployment of the history. A member can go only by what the handlers have heard of the others.
class ShopRules {
 public:
  ShopRules(World& world, const PassView& view) : world_(world), view_(view) {}

  void PassBegins(uint64_t deployments_heard, uint64_t replica_sets_heard);
  // These are called just after the server has applied a write of the controller.
  void Created(const apps::Deployment& rolled_out, ReplicaSetRecord& created);
  void Patched(const ReplicaSetRecord& after);
  // Call it after each edit of a Deployment's spec.
  void Edited(const DeploymentRecord& deployment) {
    members_[deployment.object.id.name].edited_at = world_.server.version();
  }

  // In the end, no release may be left under way that an abort should have ended.
  void CheckAbortsHaveSpread();

  const std::set<int64_t>& AbortedRevisionsOf(const std::string& name) { return aborted_[name]; }

 private:
  // One member's latest attempt at its plan. The times are versions of the server.
  struct Attempt {
    enum class State { kNone, kAtStep, kFinishing, kAborted };

    State state = State::kNone;
    kube::api::Uid replica_set;
    Place place;
    uint64_t since = 0;   // When it began, or was aborted.
    int64_t cleared = 0;  // The most steps that it has ever been ready to pass.
    uint64_t edited_at = 0;
    uint64_t last_start = 0;
    // An abort of another member that came while it was under way, and the aborted ReplicaSet.
    uint64_t doomed_at = 0;
    std::string doomed_by;
    kube::api::Uid doomed_through;
    bool follows = false;  // That abort has ended it.
  };

  void CheckMayPass(const std::string& name, int64_t step);
  void NoteAbort(const std::string& name, const ReplicaSetRecord& aborted, bool was_under_way);
  void CheckMayRestart(const Attempt& attempt, const ReplicaSetRecord& after);
  bool DoomStands(const Attempt& attempt);
  bool KeepsOnlyPodsThatServe(const Attempt& attempt);

  World& world_;
  const PassView& view_;
  uint64_t deployments_heard_ = 0;
  uint64_t replica_sets_heard_ = 0;
  std::map<std::string, Attempt> members_;
  std::map<std::string, std::set<int64_t>> aborted_;
};

}  // namespace deployment_controller::simulation

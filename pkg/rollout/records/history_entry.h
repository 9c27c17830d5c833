#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>
#include "apps/meta.h"
#include "apps/replica_set.h"

namespace deployment_controller::rollout {

// What has happened to a Deployment's revisions. It is stored on the ReplicaSets, in the annotation
// kHistory, with a line of StoredFields for each entry. Every later release must be able to read
// it.

// A ReplicaSet keeps its latest entries within both limits. Those that are still to be told go
// last.
inline constexpr size_t kMostHistoryEntries = 32;
inline constexpr size_t kMostHistoryBytes = 16384;

struct HistoryEntry {
  enum class Kind { kStarted, kGate, kCommand, kFailed, kCompleted, kReplaced };
  static constexpr std::string_view kKindNames[] = {"started", "gate",      "command",
                                                    "failed",  "completed", "replaced"};

  bool IsEnd() const { return kind >= Kind::kFailed; }

  Kind kind = Kind::kStarted;
  // It may be that of another ReplicaSet: the end of a revision without a plan is stored with the
  // start of the next, which saves a write.
  int64_t revision = 0;
  apps::Timestamp time;  // The epoch if it is not known.
  // These three are 0 where no plan applies.
  int32_t attempt = 0;
  int32_t step = 0;
  int32_t steps = 0;
  std::string command;  // As a user types it.
  std::string user;
  std::string reason;  // Of a failure. That of an abort is added once the status has it.
  std::string cause;
  // Of a start: somebody listens, so the end is worth a write of its own.
  bool is_followed = false;
  std::vector<std::string> untold;  // The sinks that have not taken it yet.

  bool operator==(const HistoryEntry&) const = default;
};

using History = std::vector<HistoryEntry>;

// The oldest comes first. Lines that cannot be read are left out.
History HistoryOn(const apps::ReplicaSet& replica_set);

// Quick tests, which parse nothing.
bool HasUntoldEntry(const apps::ReplicaSet& replica_set);
bool MayHaveOpenEntry(const apps::ReplicaSet& replica_set);  // A followed start, or a failure.

// The value of kHistory.
std::string HistoryAnnotation(std::string_view replica_set, History history);

}  // namespace deployment_controller::rollout

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "apps/replica_set.h"
#include "kube/util/clock.h"
#include "rollout/records/canary_record.h"

// How promote, abort and retry reach the daemon. The sender writes a command into the annotation
// kCanaryCommand of the canary's ReplicaSet. The daemon changes the record and fills in the
// command's outcome with one conditional write, so no command can act twice.
namespace deployment_controller::rollout {

struct CanaryCommand {
  enum class Verb { kPromote, kPromoteFully, kAbort, kRetry };
  enum class Outcome {
    kPending,
    kDone,
    kRefused,  // RefusalOf had a reason when the daemon looked.
    kExpired,  // The daemon found it too late.
  };

  std::string id;  // Letters and digits, by which the sender knows its own command.
  Verb verb = Verb::kPromote;
  CanaryPlace place;
  // The sender withdraws a command that gets no answer. This covers a sender that cannot.
  Moment expires;
  Outcome outcome = Outcome::kPending;
  // The user has named the group, and not this member.
  bool to_group = false;
  // The sender's name, which may be empty. It comes last in the text, and is not escaped, so that
  // an admission policy can compare it with the request's.
  std::string user;

  // The annotation's value is OwnAnnotationValue(the ReplicaSet's name, ToString()).
  static std::optional<CanaryCommand> Parse(std::string_view text);
  std::string ToString() const;

  bool operator==(const CanaryCommand&) const = default;
};

// The latest command on a ReplicaSet, answered or not.
std::optional<CanaryCommand> CanaryCommandOf(const apps::ReplicaSet& replica_set);

// Whether that command waits for its answer.
bool HasPendingCommand(const apps::ReplicaSet& replica_set);

// As a user types it: "promote --full".
std::string_view Describe(CanaryCommand::Verb verb);

}  // namespace deployment_controller::rollout

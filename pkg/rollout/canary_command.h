#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "apps/replica_set.h"
#include "kube/util/clock.h"
#include "rollout/canary_record.h"
#include "rollout/plan.h"
#include "rollout/rollout.h"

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

  // The annotation's value is OwnAnnotationValue(the ReplicaSet's name, ToString()).
  static std::optional<CanaryCommand> Parse(std::string_view text);
  std::string ToString() const;

  bool operator==(const CanaryCommand&) const = default;
};

// The latest command on a ReplicaSet, answered or not.
std::optional<CanaryCommand> CanaryCommandOf(const apps::ReplicaSet& replica_set);

// As a user types it: "promote --full".
std::string_view Describe(CanaryCommand::Verb verb);

// The earlier canary, if the command goes to that one. Otherwise it goes to the present one.
const EarlierCanary* EarlierCanaryFor(CanaryCommand::Verb verb, const Rollout& rollout);

// Why the command has nothing to act on, as words for people. It is empty if it has. Unless it goes
// to an earlier canary, the rollout then has a current ReplicaSet, with the record `canary.stored`.
std::optional<std::string> RefusalOf(CanaryCommand::Verb verb, const Rollout& rollout);

// If a command waits on `canary`, this adds its outcome to `write`. It returns the verb if the
// command is accepted, and the caller must then add its effect to the same write.
std::optional<CanaryCommand::Verb> AnswerCommand(const Rollout& rollout,
                                                 const apps::ReplicaSet& canary, kube::WallTime now,
                                                 Annotate& write);

// The Event that records an accepted command. `record` is from before its effect.
Event CommandEvent(CanaryCommand::Verb verb, const CanaryRecord& record);

}  // namespace deployment_controller::rollout

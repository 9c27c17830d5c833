#pragma once

#include <chrono>
#include <stop_token>

#include "apps/replica_set.h"
#include "kube/client/client.h"
#include "kube/util/result.h"
#include "rollout/records/canary_command.h"

// The sender's side of the protocol in rollout/records/canary_command.h.
namespace deployment_controller::commands {

inline constexpr std::chrono::seconds kAnswerPatience(10);

// How a command has ended. In every case but kDone, it has had no effect and will have none.
enum class Answer {
  kDone,
  kRefused,     // The daemon has refused it, or the plan moved on before it was written.
  kExpired,     // The daemon found it too late.
  kUnanswered,  // It is withdrawn, because the time was up or `stop` fired.
};

// Who the apiserver takes the client for. It is empty if that gives no answer, since an abort must
// not fail for this.
std::string OwnUserName(const kube::client::Client& client, const std::stop_token& stop);

// Gives the command an id and an expiry, writes it onto the canary's ReplicaSet, and waits for the
// daemon's answer. It never overwrites another sender's command that may still act. If the fate of
// the command cannot be found out, the error says so.
kube::Result<Answer> Exchange(const kube::client::Client& client, const apps::ReplicaSet& canary,
                              rollout::CanaryCommand command, const std::stop_token& stop);

// Whether `record` has come to where `command` would have taken it, or further.
bool ShowsEffect(const rollout::CanaryRecord& record, const rollout::CanaryCommand& command);

}  // namespace deployment_controller::commands

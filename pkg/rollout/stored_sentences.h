#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "apps/meta.h"

// The only code that reads facts back from the messages of conditions. A condition has no other
// field for them, and earlier releases have stored them, so the forms below must stay readable for
// ever.
namespace deployment_controller::rollout {

// The ReplicaSet that Progressing, LastFailure or a condition about a good revision is about. It is
// the first quoted name, as in `ReplicaSet "web-5d4f" is progressing.` It is empty if there is
// none.
std::string_view NamedReplicaSet(const apps::Condition& condition);

// What the kubelet said about an image that it could not pull.
struct PullError {
  std::string pod;
  std::string container;
  std::string text;

  bool operator==(const PullError&) const = default;
};

// Reads `Container "C" of pod "P" cannot pull its image: TEXT (N pods affected)` from Stalled.
std::optional<PullError> QuotedPullError(const apps::Condition& stalled);

}  // namespace deployment_controller::rollout

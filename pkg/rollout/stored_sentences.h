#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "apps/meta.h"

// The only code that reads facts back from the messages of conditions. The built-in controller and
// earlier releases stored these facts nowhere else, so the forms below must stay readable for ever.
// New state does not go into a sentence.
namespace deployment_controller::rollout {

// The ReplicaSet that a Progressing or LastGoodRevision condition is about: the first quoted name,
// as in `ReplicaSet "web-5d4f" is progressing.` It is empty if the message names no ReplicaSet.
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

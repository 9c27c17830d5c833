#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kube/api/timestamp.h"

namespace deployment_controller::apps {

using kube::api::Timestamp;  // The epoch stands for "not set".

// Our annotations, labels and condition types begin with this.
inline constexpr std::string_view kOwnPrefix = "deployment-controller.io/";

inline constexpr std::string_view kHashLabel = "pod-template-hash";

// The decoders drop this annotation. It is as large as the whole object, and the controller neither
// reads nor copies it.
inline constexpr std::string_view kLastAppliedAnnotation =
    "kubectl.kubernetes.io/last-applied-configuration";

struct Condition {
  std::string type;
  std::string status;
  std::string reason;
  std::string message;
  Timestamp updated;
  Timestamp transitioned;

  bool operator==(const Condition&) const = default;
};

using Conditions = std::vector<Condition>;

const Condition* FindCondition(const Conditions& conditions, std::string_view type);

// Whether a user has typed `word`, which is in lower case. Letter case and spaces around it make no
// difference.
bool IsWord(std::string_view typed, std::string_view word);

}  // namespace deployment_controller::apps

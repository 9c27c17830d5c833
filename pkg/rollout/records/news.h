#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>
#include "apps/meta.h"

namespace deployment_controller::rollout {

// One turn of a release, as it is told to a chat or another sink. A tenant has chosen most of its
// texts.
struct News {
  enum class Kind { kStarted, kGate, kStall, kFailed, kCompleted };
  // As messages and metrics spell the kinds, in the same order.
  static constexpr std::string_view kKindNames[] = {"started", "gate", "stalled", "failed",
                                                    "completed"};

  std::string id;  // It is the same whenever this turn is told, by whichever process.
  Kind kind = Kind::kStarted;
  apps::Timestamp time;
  std::string ns;
  std::string deployment;
  std::string group;  // This and all that follows may be empty, or 0.
  int64_t revision = 0;
  std::vector<std::string> images;
  int32_t step = 0;
  int32_t steps = 0;
  std::string reason;   // Of a stall or a failure, such as CrashLoopBackOff.
  std::string cause;    // The same in sentences.
  std::string user;     // Who has given the latest command.
  std::string command;  // What a person would type next.
};

}  // namespace deployment_controller::rollout

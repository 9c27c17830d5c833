#pragma once

#include <cstddef>

#include "notify/message.h"

namespace deployment_controller::notify {

// Slack splits a longer text into several messages.
inline constexpr size_t kMaxSlackTextBytes = 4000;

// One message for an incoming webhook. It tells a few pieces of news in full. Of more, it gives the
// counts by kind, and names first those that need a person.
Message SlackMessage(const Batch& batch);

}  // namespace deployment_controller::notify

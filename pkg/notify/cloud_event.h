#pragma once

#include "notify/message.h"

namespace deployment_controller::notify {

// A CloudEvent 1.0 in structured JSON. docs/notifications.md promises its fields.
Message CloudEvent(const rollout::News& news);

}  // namespace deployment_controller::notify

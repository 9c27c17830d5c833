#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rollout/records/news.h"

namespace deployment_controller::notify {

// The news that one request tells. That of one Deployment is in the order in which it came.
using Batch = std::vector<std::shared_ptr<const rollout::News>>;

// What is posted.
struct Message {
  std::string content_type;
  std::string body;
};

}  // namespace deployment_controller::notify

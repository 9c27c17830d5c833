#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>
#include "rollout/records/event.h"

namespace deployment_controller::rollout {

// Who hears of a Deployment's releases.
struct Audience {
  std::vector<std::string> sinks;  // Those that its setting names, and that it may use.
  std::vector<Event> warnings;     // About the other names.
  // The deliveries that are over, although the history does not say so yet: each sink, and the id
  // of the news.
  std::set<std::pair<std::string, std::string>> told;
};

}  // namespace deployment_controller::rollout

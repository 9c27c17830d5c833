#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>
#include "commands/command_targets.h"
#include "commands/connection.h"
#include "dashboard/http.h"

namespace deployment_controller::dashboard {

// A command that a person has confirmed on the page.
struct Order {
  struct Seen {
    std::string replica_set;
    rollout::CanaryPlace place;
    int32_t steps = 0;

    bool operator==(const Seen&) const = default;
  };

  // Reads the JSON that `Order` in web/types.d.ts describes.
  static kube::Result<Order> Parse(const std::string& text);

  // Fails if the command would act on something other than what the person saw. An abort goes by
  // `revision` alone, because it must end the harm at whichever step that has reached.
  kube::Result<void> Covers(const std::vector<commands::Target>& targets) const;

  rollout::CanaryCommand::Verb verb = rollout::CanaryCommand::Verb::kAbort;
  std::string name;
  int64_t revision = 0;
  // The releases that the question has named, by their Deployments. A promotion of a group leaves
  // out the members that are ahead, and `name` may be one of those.
  std::map<std::string, Seen> seen;
};

// Gives the command in the connection's namespace, and waits for the daemon as the plugin does.
Response CarryOut(const commands::Connection& connection, const Order& order,
                  const std::stop_token& stop);

}  // namespace deployment_controller::dashboard

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rollout/model/router.h"
#include "traffic/layout.h"
#include "traffic/writes.h"

// The rules that send testers to the canary. Each is a copy of one of the user's rules, whose
// matches also ask for the testers' header.
namespace deployment_controller::traffic {

// The header that makes `rule` a testers' rule of ours, if it is one.
//
// The rule itself must show that, since others strip our record, and an older Gateway API drops a
// rule's name. So it has the user's Service at weight 0, and a twin at a weight that is computed
// from the header. Every later release must recognize that weight.
std::optional<TestersHeader> TestersHeaderOf(const Rule& rule);

// The testers' rules that `route` is to have for the Deployment at `split`. It gets all or none,
// since one alone could take the requests of another's source. `is_warm` tells whether the canary's
// twin in a fork has been in the route for a drain.
std::vector<TestersRule> WantedTesters(const Layout& layout, const RouteInPlay& route,
                                       const rollout::Split& split,
                                       const std::function<bool(const Fork&)>& is_warm);

// Makes `edit` leave `wanted` as the Deployment's testers' rules, unless the route has them so.
void SetTesters(const RouteInPlay& route, const std::vector<TestersRule>& wanted, RouteEdit& edit);

// Adds the Event for a write that sets the testers' rules, and describes one that does no more.
void DescribeTesters(const RouteInPlay& route, const std::vector<TestersRule>& wanted,
                     Write& write);

}  // namespace deployment_controller::traffic

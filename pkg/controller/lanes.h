#pragma once

#include "apps/deployment.h"
#include "kube/workqueue/work_queue.h"

namespace deployment_controller::controller {

// The lane of the work queue for a Deployment. What caused the wake-up plays no part.
//  - Critical: a recovery is due or under way.
//  - Urgent: it has an edit that we have not answered, or is rolling out or scaling.
//  - Background: all others.
kube::workqueue::Lane LaneOf(const apps::Deployment& deployment);

}  // namespace deployment_controller::controller

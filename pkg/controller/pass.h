#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/cluster.h"
#include "controller/executor.h"
#include "controller/listener.h"
#include "controller/memory.h"
#include "kube/util/clock.h"
#include "mode/mode.h"
#include "rollout/rollout.h"

namespace deployment_controller::controller {

struct PassResult {
  Effects effects;
  std::optional<kube::Error> error;  // Of the first request that failed.
  std::string failed_step;
  bool backed_off = false;    // It took no step, since the retry of a failure was not due.
  bool status_works = false;  // The pass got as far as the status, and that did not fail.
  std::optional<kube::Duration> again;      // When time alone gives reason for another pass.
  std::optional<std::string> stall_reason;  // Empty text: none. Unset: the pass did not get there.
  std::string undone_work;                  // The first write that it stopped short of.
  bool began_restore = false;
};

// One pass over one Deployment: plan, execute and plan again until nothing is left, then write the
// status, once. In shadow mode, and while `yielding` to another controller, it stops short of every
// write.
PassResult RunPass(Cluster& cluster, const kube::Clock& clock, const Listener& listener, Mode mode,
                   bool yielding, rollout::Snapshot snapshot, Memory& memory);

// Whether the server said no to a request, so that trying again soon is of little use.
bool IsOutrightRefusal(const kube::Error& error);

}  // namespace deployment_controller::controller

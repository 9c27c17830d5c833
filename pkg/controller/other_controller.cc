#include "controller/other_controller.h"

#include <glog/logging.h>

#include <algorithm>

#include "apps/field_manager.h"
#include "kube/util/text.h"

namespace deployment_controller::controller {

void OtherController::Saw(const apps::Deployment& before, const apps::Deployment& after,
                          kube::SteadyTime now) {
  if (before.undecodable || after.undecodable || before.status == after.status) return;
  // The field manager decides, since a write of ours may have lost the race, or only its reply.
  const bool by_another = after.status.observed_generation > before.status.observed_generation &&
                          !after.observed_by.empty() && after.observed_by != apps::kFieldManager;

  const kube::MutexLock lock(mutex_);
  if (evidence_ || by_another) last_write_ = now;
  if (evidence_ || !by_another) return;
  evidence_ = "another Deployment controller is active: \"" +
              kube::Printable(after.observed_by, 128) + "\" wrote the status of " +
              kube::Printable(after.id.Key());
  LOG(WARNING) << "Not writing, because " << *evidence_
               << ". Run kube-controller-manager with --controllers=*,-deployment, or this daemon "
                  "with --mode=observe";
}

std::optional<std::string> OtherController::Evidence() const {
  const kube::MutexLock lock(mutex_);
  return evidence_;
}

bool OtherController::Active() const {
  const kube::MutexLock lock(mutex_);
  return evidence_.has_value();
}

kube::SteadyTime OtherController::TakeOverAt(kube::SteadyTime due) const {
  const kube::MutexLock lock(mutex_);
  return std::max(due, last_write_) + kTakeOverDelay;
}

void OtherController::TakeOver() {
  const kube::MutexLock lock(mutex_);
  LOG_IF(WARNING, evidence_) << "Writing again: the other Deployment controller has left work "
                             << "undone for " << kTakeOverDelay.count() << " s";
  evidence_.reset();
}

}  // namespace deployment_controller::controller

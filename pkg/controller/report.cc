#include "controller/report.h"

#include <algorithm>

namespace deployment_controller::controller {

void Report::WakeAfter(kube::Duration delay, kube::workqueue::Lane lane) {
  if (!wake_up) wake_up = {delay, lane};
  wake_up->after = std::min(wake_up->after, delay);
  if (lane == kube::workqueue::Lane::kUrgent) wake_up->lane = lane;
}

void FinishKey(kube::workqueue::WorkQueue& queue, const std::string& key, const Report& report) {
  if (report.wake_up) queue.AddAfter(key, report.wake_up->after, report.wake_up->lane);
  queue.Done(key);
}

}  // namespace deployment_controller::controller

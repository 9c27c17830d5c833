#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "kube/metrics/registry.h"
#include "kube/runtime/outcome.h"
#include "kube/util/clock.h"
#include "kube/util/result.h"
#include "kube/workqueue/work_queue.h"

namespace kube::runtime {

struct ControllerOptions {
  int workers = 1;
  workqueue::Options queue;
  // The health check fails once a single call of the reconcile function has taken this long.
  Duration stuck_after = std::chrono::minutes(5);
};

// A work queue with its metrics, and the workers that hand its keys to a reconcile function. One
// key is never with two workers. An exception from the function counts as an error, so that one odd
// object does not end the process.
//
// Most programs declare theirs with For, in builder.h. Manager::AddController makes one whose keys
// you queue yourself.
class Controller {
 public:
  using Reconcile = std::function<Outcome(const std::string& key)>;
  // How long it takes until the client may send that many requests without waiting.
  using Budget = std::function<Duration(int requests)>;

  // `name` labels the metrics. `registry` must outlive the controller.
  Controller(std::string name, const ControllerOptions& options, metrics::Registry& registry,
             const Clock& clock = SystemClock());
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;
  ~Controller();

  // Any thread may call these three.
  const std::string& name() const;
  workqueue::WorkQueue& queue();
  Result<void> CheckHealthy() const;

  // Call it before Start.
  void SetReconcile(Reconcile reconcile);

  // A Manager calls the rest. With a `budget` and the client's `burst`, the queue hands out keys as
  // WorkQueue::PaceBy says.
  Result<void> Validate() const;
  void Start(Budget budget = {}, int burst = 0);
  // Waits for the calls that are running. The controller cannot be started again.
  void Stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kube::runtime

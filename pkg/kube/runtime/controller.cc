#include "kube/runtime/controller.h"

#include <thread>
#include <vector>

#include "kube/metrics/work_queue_metrics.h"
#include "kube/util/duration.h"
#include "kube/util/error_handlers.h"
#include "kube/util/text.h"

namespace kube::runtime {

struct Controller::State {
  State(std::string its_name, const ControllerOptions& its_options, metrics::Registry& registry,
        const Clock& clock)
      : name(std::move(its_name)),
        options(its_options),
        queue(metrics::TimeQueue(registry, name, options.queue), clock),
        collectors(metrics::CollectQueueMetrics(registry, name, queue)) {}

  Outcome Call(const std::string& key) const {
    try {
      return reconcile(key);
    } catch (const std::exception& exception) {
      return Error{.message = exception.what()}.Wrap("the reconcile function threw");
    } catch (...) {
      return Error{.message = "the reconcile function threw something that is no std::exception"};
    }
  }

  void Schedule(const std::string& key, const Outcome& outcome) {
    if (outcome.again_after) queue.AddAfter(key, *outcome.again_after, outcome.lane);
    if (!outcome.error) return queue.Forget(key);
    const Error& error = *outcome.error;
    queue.AddRateLimited(key, outcome.lane, error.retry_after);
    // A conflict is normal while the cache is behind, but not for many tries in a row.
    constexpr int kMostQuietConflicts = 8;
    const bool quiet =
        error.code == ErrorCode::kConflict && queue.NumRequeues(key) <= kMostQuietConflicts;
    if (!quiet && error.code != ErrorCode::kCancelled) {
      HandleError(error.Wrap(name + ' ' + key));
    }
  }

  void Work() {
    for (std::optional<std::string> key = queue.Get(); key; key = queue.DoneAndGet(*key)) {
      Schedule(*key, Call(*key));
    }
  }

  const std::string name;
  const ControllerOptions options;
  workqueue::WorkQueue queue;
  const std::vector<metrics::Registration> collectors;
  Reconcile reconcile;
  std::vector<std::jthread> workers;
};

Controller::Controller(std::string name, const ControllerOptions& options,
                       metrics::Registry& registry, const Clock& clock)
    : state_(std::make_unique<State>(std::move(name), options, registry, clock)) {}

Controller::~Controller() { Stop(); }

const std::string& Controller::name() const { return state_->name; }

workqueue::WorkQueue& Controller::queue() { return state_->queue; }

Result<void> Controller::CheckHealthy() const {
  const workqueue::Stats stats = state_->queue.GetStats();
  if (stats.longest_running < state_->options.stuck_after) return {};
  const auto seconds = std::chrono::floor<std::chrono::seconds>(stats.longest_running);
  return Error{ErrorCode::kTimeout, "a worker has been stuck on " +
                                        Printable(stats.longest_running_key) + " for " +
                                        FormatDuration(seconds)};
}

void Controller::SetReconcile(Reconcile reconcile) { state_->reconcile = std::move(reconcile); }

Result<void> Controller::Validate() const {
  const std::string subject = "the controller " + state_->name;
  if (!state_->reconcile) return Error{.message = subject + " has no reconcile function"};
  if (state_->options.workers < 1) return Error{.message = subject + " needs at least one worker"};
  return {};
}

void Controller::Start(Budget budget, int burst) {
  if (budget) state_->queue.PaceBy({std::move(budget), burst});
  for (int started = 0; started < state_->options.workers; ++started) {
    state_->workers.emplace_back([this] { state_->Work(); });
  }
}

void Controller::Stop() {
  state_->queue.ShutDown();
  state_->workers.clear();
}

}  // namespace kube::runtime

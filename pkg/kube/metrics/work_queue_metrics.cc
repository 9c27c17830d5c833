#include "kube/metrics/work_queue_metrics.h"

namespace kube::metrics {

workqueue::Options TimeQueue(Registry& registry, const std::string& name,
                             workqueue::Options options) {
  const auto observer = [&](const char* family, const char* help) {
    // Upstream computes its bounds by repeated multiplication, with rounding errors. Queries name
    // the exact values, so ours are the same.
    const std::vector<double> buckets{
        1e-8, 1e-7, 1e-6, 9.999999999999999e-06, 9.999999999999999e-05, 0.001, 0.01, 0.1, 1, 10};
    return [histogram = registry.AddHistogram(family, help, buckets).With({{"name", name}})](
               Duration duration) { histogram.Observe(Seconds(duration)); };
  };
  options.observe_queue_duration =
      observer("workqueue_queue_duration_seconds", "How long keys waited for a worker.");
  options.observe_work_duration =
      observer("workqueue_work_duration_seconds", "How long a worker spent on a key.");
  return options;
}

std::vector<Registration> CollectQueueMetrics(Registry& registry, const std::string& name,
                                              const workqueue::WorkQueue& queue) {
  using workqueue::Stats;
  const auto stat = [&](auto read) -> Collector {
    return [read, name, &queue] {
      return std::vector<Sample>{
          {.labels = {{"name", name}}, .value = static_cast<double>(read(queue.GetStats()))}};
    };
  };
  return {
      registry.CollectCounter("workqueue_adds_total", "Keys that joined the queue.",
                              stat([](const Stats& s) { return s.adds; })),
      registry.CollectCounter("workqueue_retries_total", "Keys put off until later, timers too.",
                              stat([](const Stats& s) { return s.retries; })),
      registry.CollectGauge("workqueue_depth", "Keys that are waiting.",
                            stat([](const Stats& s) { return s.depth; })),
      registry.CollectGauge("workqueue_unfinished_work_seconds",
                            "The time spent so far on the keys now being worked on, summed.",
                            stat([](const Stats& s) { return Seconds(s.unfinished_work); })),
      registry.CollectGauge("workqueue_longest_running_processor_seconds",
                            "The longest that a worker has been on its present key.",
                            stat([](const Stats& s) { return Seconds(s.longest_running); })),
  };
}

}  // namespace kube::metrics

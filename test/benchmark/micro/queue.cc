#include <benchmark/benchmark.h>

#include <vector>

#include "kube/workqueue/work_queue.h"
#include "test/benchmark/objects/service.h"

namespace deployment_controller::bench {
namespace {

// A queue in which as many keys wait as the benchmark's argument says, fifty to a namespace.
struct FilledQueue {
  explicit FilledQueue(const benchmark::State& state) {
    for (int i = 0; i < state.range(); ++i) {
      const Service service("team-" + std::to_string(i / 50), i);
      queue.Add(keys.emplace_back(service.ns + '/' + service.name));
    }
  }

  kube::workqueue::WorkQueue queue;
  std::vector<std::string> keys;
};

void QueueGetDoneAdd(benchmark::State& state) {
  FilledQueue filled(state);
  for ([[maybe_unused]] auto iteration : state) {
    const std::string key = filled.queue.Get().value();
    filled.queue.Done(key);
    filled.queue.Add(key);
  }
}
BENCHMARK(QueueGetDoneAdd)->Arg(1)->Arg(15'000);

void QueueAddWaitingKey(benchmark::State& state) {
  FilledQueue filled(state);
  size_t turn = 0;
  for ([[maybe_unused]] auto iteration : state) {
    filled.queue.Add(filled.keys[turn++ % filled.keys.size()]);
  }
}
BENCHMARK(QueueAddWaitingKey)->Arg(15'000);

// Each delay is shorter than the key's last, so that its timer really moves.
void QueueMoveTimer(benchmark::State& state) {
  FilledQueue filled(state);
  kube::Duration delay = std::chrono::years(1);
  size_t turn = 0;
  for ([[maybe_unused]] auto iteration : state) {
    delay -= std::chrono::milliseconds(1);
    filled.queue.AddAfter(filled.keys[turn++ % filled.keys.size()], delay);
  }
}
BENCHMARK(QueueMoveTimer)->Arg(15'000);

}  // namespace
}  // namespace deployment_controller::bench
